package config

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/mail"
	"net/netip"
	"net/url"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

const (
	letsEncrypt = "https://acme-v02.api.letsencrypt.org/directory"
	httpsPort   = 443
)

// A DirectoryURL is the ACME directory of a certificate authority, or "" for that of Let's Encrypt.
type DirectoryURL string

// Check implements jsonfile.Checker.
func (u DirectoryURL) Check() error {
	if u != "" && (!isWebAddress(string(u)) || !strings.HasPrefix(string(u), "https://")) {
		return errors.New(`must be a URL like "https://ca.example.org/directory"`)
	}
	return nil
}

// Value returns the URL, which is never empty.
func (u DirectoryURL) Value() string { return cmp.Or(string(u), letsEncrypt) }

// IsLetsEncrypt is true for its staging server too.
func (u DirectoryURL) IsLetsEncrypt() bool {
	parsed, _ := url.Parse(u.Value()) // it has been checked
	return strings.HasSuffix(strings.ToLower(parsed.Hostname()), ".letsencrypt.org")
}

// A Tunnel is a program that brings friends to the server, or "".
type Tunnel string

// Check implements jsonfile.Checker.
func (t Tunnel) Check() error {
	if t != "" && t != "tailscale" {
		return errors.New(`must be "tailscale". For another tunnel, give its address as publicUrl`)
	}
	return nil
}

// An Email is a bare mail address, or "".
type Email string

// Check implements jsonfile.Checker.
func (e Email) Check() error {
	if parsed, err := mail.ParseAddress(string(e)); e != "" && (err != nil || parsed.Address != string(e)) {
		return errors.New(`must be a mail address like "ada@example.org"`)
	}
	return nil
}

// Parsed returns the URL, which must have passed Check. It is empty if there is none.
func (u PublicURL) Parsed() *url.URL {
	parsed, _ := url.Parse(string(u))
	return parsed
}

// Port returns the port that the URL names or implies, or 0 if there is no URL.
func (u PublicURL) Port() int {
	parsed := u.Parsed()
	port, _ := strconv.Atoi(cmp.Or(parsed.Port(), map[string]string{"http": "80", "https": "443"}[parsed.Scheme]))
	return port
}

// IP returns the address to listen on. It is not valid if the host is a name, or is left out.
func (a Address) IP() netip.Addr {
	host, _, _ := net.SplitHostPort(string(a))
	ip, _ := netip.ParseAddr(host)
	return ip.Unmap()
}

// UsesTLS reports whether the server itself serves HTTPS.
func (h Host) UsesTLS() bool { return h.HTTPS || h.TLSCert != "" }

// ReachesOut reports whether the server deals with a router, a certificate authority or a tunnel.
func (h Host) ReachesOut() bool { return h.HTTPS || h.OpenRouter || h.Tunnel != "" }

// InternetDir holds the certificates, their keys, and the server's last public address.
func (h Host) InternetDir() string { return filepath.Join(h.DataDir, "internet") }

// RouterPort returns the port to ask the router for.
func (h Host) RouterPort(listenPort int) int {
	switch {
	case h.PublicURL != "":
		return h.PublicURL.Port()
	case h.HTTPS:
		return httpsPort
	}
	return listenPort
}

// AuthorityCanConnect reports whether the settings say that the authority's validation arrives here without the help
// of --open-router. A public URL says so only if it spells :443 out, because people leave the port out by mistake.
func (h Host) AuthorityCanConnect() bool {
	return !h.ACMEDirectory.IsLetsEncrypt() || h.Listen.Port() == httpsPort || h.PublicURL.Parsed().Port() == "443"
}

var certifiableName = regexp.MustCompile(`^(?i)[a-z0-9-]{1,63}(\.[a-z0-9-]{1,63})*$`)

func (h Host) checkPublicPort() error {
	port := h.PublicURL.Port()
	if h.ReachesOut() && h.PublicURL != "" && (port < 1 || port > 65535) {
		return errors.New("--public-url: the port must be from 1 to 65535")
	}
	return nil
}

func (h Host) checkHTTPS() error {
	name := h.PublicURL.Parsed().Hostname()
	switch {
	case !h.HTTPS:
		return nil
	case h.TLSCert != "" || h.TLSKey != "":
		return errors.New("--https and --tls-cert exclude each other: --https gets a certificate by itself")
	case h.PublicURL.Parsed().Scheme == "http":
		return errors.New("--public-url: must start with https:// when --https is on")
	case name != "" && net.ParseIP(name) == nil && !certifiableName.MatchString(name):
		return errors.New("--public-url: a certificate's name can have only a to z, digits, hyphens and inner dots; " +
			"write an international name in its xn-- form")
	case h.ACMEDirectory.IsLetsEncrypt() && name != "" && h.PublicURL.Port() != httpsPort:
		return errors.New("--public-url: Let's Encrypt validates on port 443, so with --https the URL cannot name another")
	case !h.OpenRouter && !h.AuthorityCanConnect():
		return fmt.Errorf("--https: Let's Encrypt validates on public port 443, and nothing says that it arrives at "+
			"this server's port %d. Do one of these:\n"+
			"  at home, add --open-router\n"+
			"  on a machine with a public address, add --listen :443\n"+
			"  if you have forwarded port 443 to here, say so with --public-url https://NAME:443", h.Listen.Port())
	}
	return nil
}

func (h Host) checkOpenRouter() error {
	ip := h.Listen.IP()
	switch {
	case !h.OpenRouter:
		return nil
	case ip.IsLoopback() || strings.HasPrefix(strings.ToLower(string(h.Listen)), "localhost:"):
		return errors.New("--open-router: a router cannot reach a loopback address; use --listen :7780")
	case ip.Is6() && !ip.IsUnspecified():
		return errors.New("--open-router: a router forwards only to an IPv4 address; use --listen :7780")
	case h.PublicURL.Parsed().Scheme == "https" && !h.UsesTLS():
		return errors.New("--open-router: the public URL starts with https://, so add --https. " +
			"If a proxy serves HTTPS, forward the proxy's port by hand instead")
	}
	return nil
}

// TunnelAddress is where a tunnel finds the game, and from where its connections come.
var TunnelAddress = netip.AddrFrom4([4]byte{127, 0, 0, 1})

func (h Host) checkTunnel() error {
	switch ip := h.Listen.IP(); {
	case h.Tunnel == "":
		return nil
	case h.UsesTLS() || h.OpenRouter || h.PublicURL != "":
		return errors.New("--tunnel brings its own address and certificate, so leave out --https, --tls-cert, --open-router and --public-url")
	case ip.IsValid() && !ip.IsUnspecified() && ip != TunnelAddress:
		return errors.New("--tunnel: the tunnel connects to 127.0.0.1; use --listen :7780 or --listen 127.0.0.1:7780")
	}
	return nil
}
