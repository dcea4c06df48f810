package admin

import (
	"cmp"
	"crypto/rand"
	"net"
)

// An Endpoint is how to reach the API of one run. A server publishes it in the world's store.
type Endpoint struct {
	Address string `json:"address"`
	Token   string `json:"token"`
	Run     string `json:"run"` // a random id; "" accepts any run
}

// NewEndpoint makes up a token if token is "".
func NewEndpoint(listening net.Addr, token string) Endpoint {
	address, _ := DialAddress(listening.String())
	return Endpoint{Address: address, Token: cmp.Or(token, rand.Text()), Run: rand.Text()[:16]}
}

// DialAddress returns where this machine reaches a listener. isFixed is false if the system is left to pick the port.
func DialAddress(listen string) (address string, isFixed bool) {
	host, port, _ := net.SplitHostPort(listen) // the settings have checked it
	if host == "" || net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return net.JoinHostPort(host, port), port != "0"
}
