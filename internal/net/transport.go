package net

import (
	"crypto/tls"
	"io"
	"net"
)

// A transport is the TCP connection under a TLS connection. Its input and output can be replaced, so that a
// player's connection gets the same batched reads over TLS as without.
type transport struct {
	net.Conn
	in  io.Reader
	out io.Writer
}

func (t *transport) Read(buffer []byte) (int, error) { return t.in.Read(buffer) }

func (t *transport) Write(data []byte) (int, error) { return t.out.Write(data) }

// transportOf returns nil for a connection that did not come from a TLS listener.
func transportOf(conn net.Conn) *transport {
	if secured, ok := conn.(interface{ NetConn() net.Conn }); ok {
		return secured.NetConn().(*transport)
	}
	return nil
}

// withoutTLS returns the connection under a TLS connection, and any other connection unchanged.
func withoutTLS(conn net.Conn) net.Conn {
	if t := transportOf(conn); t != nil {
		return t.Conn
	}
	return conn
}

type tlsListener struct {
	net.Listener
	config    *tls.Config
	publicURL func() string // nil unless plain requests are redirected
}

func newTLSListener(listener net.Listener, config *tls.Config, publicURL func() string) *tlsListener {
	config.DynamicRecordSizingDisabled = true // or the first ticks would take several records each
	return &tlsListener{listener, config, publicURL}
}

func (l *tlsListener) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err != nil {
		return nil, err
	}
	t := &transport{conn, conn, conn}
	if l.publicURL != nil {
		return &sniffingConn{transport: t, listener: l}, nil
	}
	return tls.Server(t, l.config), nil
}
