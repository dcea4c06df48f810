package net

import (
	"bytes"
	"context"
	"crypto/tls"
	"io"
	"net"
	"net/http"
	"net/url"
)

// handshakeRecord is the first byte that a TLS client sends. No HTTP method begins with it.
const handshakeRecord = 0x16

// RedirectToTLS serves TLS on a listener. A plain HTTP request gets a redirect to publicURL, unless it is a health check.
// publicURL may return "" while the address is unknown.
func RedirectToTLS(listener net.Listener, config *tls.Config, publicURL func() string) net.Listener {
	return newTLSListener(listener, config, publicURL)
}

// A sniffingConn decides at its first Read whether it speaks TLS.
// That Read is the HTTP server's, so the server's time-outs and its limit on connections apply to it.
type sniffingConn struct {
	*transport
	listener *tlsListener
	stream   net.Conn // nil before the first byte
}

func (c *sniffingConn) Read(buffer []byte) (int, error) {
	if c.stream == nil {
		first := make([]byte, 1)
		if _, err := io.ReadFull(c.Conn, first); err != nil {
			return 0, err
		}
		c.in = io.MultiReader(bytes.NewReader(first), c.Conn)
		c.stream = c.transport
		if first[0] == handshakeRecord {
			c.stream = tls.Server(c.stream, c.listener.config)
		}
	}
	return c.stream.Read(buffer)
}

func (c *sniffingConn) Write(data []byte) (int, error) {
	if c.stream == nil {
		return 0, net.ErrClosed // the first Read has failed
	}
	return c.stream.Write(data)
}

// NetConn is like that of a tls.Conn.
func (c *sniffingConn) NetConn() net.Conn { return c.transport }

// CloseWrite is like that of a tls.Conn.
func (c *sniffingConn) CloseWrite() error {
	if secured, ok := c.stream.(*tls.Conn); ok {
		return secured.CloseWrite()
	}
	return nil
}

type connKey struct{}

// redirectPlainRequests makes a server fit for the connections of RedirectToTLS. Others are served as before.
func redirectPlainRequests(server *http.Server) {
	next := server.Handler
	server.ConnContext = func(ctx context.Context, conn net.Conn) context.Context {
		return context.WithValue(ctx, connKey{}, conn)
	}
	server.Handler = http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		conn, isSniffed := r.Context().Value(connKey{}).(*sniffingConn)
		if !isSniffed || r.URL.Path == "/healthz" || r.URL.Path == "/readyz" {
			next.ServeHTTP(w, r)
			return
		}
		secured, isSecure := conn.stream.(*tls.Conn)
		if !isSecure {
			redirect(w, r, conn.listener.publicURL())
			return
		}
		r = r.WithContext(r.Context()) // a copy, which may be changed
		r.TLS = new(secured.ConnectionState())
		next.ServeHTTP(w, r)
	})
}

// redirect is temporary, because the address may change. It never uses the Host header, which the client chooses.
func redirect(w http.ResponseWriter, r *http.Request, publicURL string) {
	public, err := url.Parse(publicURL)
	if err != nil || public.Host == "" {
		http.Error(w, "This server speaks only HTTPS, and has no public address yet.", http.StatusServiceUnavailable)
		return
	}
	target := url.URL{Scheme: "https", Host: public.Host, Path: r.URL.Path, RawQuery: r.URL.RawQuery}
	http.Redirect(w, r, target.String(), http.StatusTemporaryRedirect)
}
