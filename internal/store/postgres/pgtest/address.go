package pgtest

import (
	"io"
	"net"
	"sync"
	"testing"
)

// An Address is a TCP proxy that forwards to one server at a time. It stands in for a DNS name or a load balancer.
type Address struct {
	listener net.Listener

	mu      sync.Mutex
	target  string
	clients []net.Conn
}

// NewAddress returns a loopback address that forwards to the given server until the test ends.
func NewAddress(t testing.TB, to *Server) *Address {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	to.check(err)
	a := &Address{listener: listener, target: to.Address}
	t.Cleanup(func() {
		_ = listener.Close()
		a.HangUp()
	})
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go a.forward(client)
		}
	}()
	return a
}

// URL returns the connection URL for this address, including the password.
func (a *Address) URL() string { return URL(a.listener.Addr().String()) }

// PointAt sends new connections to another server. Open connections stay where they are.
func (a *Address) PointAt(to *Server) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.target = to.Address
}

// HangUp closes every open connection.
func (a *Address) HangUp() {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, client := range a.clients {
		_ = client.Close()
	}
	a.clients = nil
}

func (a *Address) forward(client net.Conn) {
	defer client.Close()
	a.mu.Lock()
	a.clients = append(a.clients, client)
	target := a.target
	a.mu.Unlock()

	server, err := net.Dial("tcp", target)
	if err != nil {
		return
	}
	go func() {
		_, _ = io.Copy(server, client)
		_ = server.Close()
	}()
	_, _ = io.Copy(client, server)
}
