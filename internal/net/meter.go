package net

import (
	"bufio"
	"io"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

	"driftlands/internal/net/batchread"
	"driftlands/internal/protocol"
)

// These limits count raw bytes, including WebSocket framing. A client can split a message into
// endless empty frames, which a limit on messages would never notice.
const (
	helloBytes        = 64 << 10
	rawRate, rawBurst = 1 << 20, 2 << 20
)

// Traffic counts the bytes of all WebSockets.
type Traffic struct{ Received, Sent atomic.Int64 }

// A meter wraps the connection under a WebSocket and counts its traffic. Read fails with Flooding when the client
// sends more bytes than the limiter allows.
type meter struct {
	net.Conn
	limiter *rate.Limiter
	traffic *Traffic
	in      io.Reader // the connection itself, or a batched reader
	out     io.Writer
	wire    net.Conn          // the connection under any TLS, or socket in its place
	socket  *batchread.Socket // nil on systems other than Linux
}

func (m *meter) SetReadDeadline(t time.Time) error  { return m.wire.SetReadDeadline(t) }
func (m *meter) SetWriteDeadline(t time.Time) error { return m.wire.SetWriteDeadline(t) }

// flush sends the Socket's backlog. Without a Socket, writes block, so there is none.
func (m *meter) flush(deadline time.Time) error {
	if m.socket == nil {
		return nil
	}
	return m.socket.Flush(deadline)
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.out.Write(data)
	m.traffic.Sent.Add(int64(n))
	return n, err
}

// Close closes the underlying connection directly, because a TLS close would wait for a client that has stopped
// reading.
func (m *meter) Close() error { return m.wire.Close() }

// closeWrite tells the client that nothing more will come.
func (m *meter) closeWrite() {
	conn := m.Conn
	if transportOf(conn) == nil {
		conn = m.wire
	}
	if half, ok := conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.in.Read(buffer)
	m.traffic.Received.Add(int64(n))
	if !m.limiter.AllowN(time.Now(), n) {
		return 0, protocol.Flooding
	}
	return n, err
}

// A meteredWriter wraps the connection in a meter when the WebSocket upgrade hijacks it.
type meteredWriter struct {
	http.ResponseWriter
	meter *meter
}

func (w meteredWriter) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	m := w.meter
	m.Conn, buffers, err = http.NewResponseController(w.ResponseWriter).Hijack()
	m.limiter = rate.NewLimiter(0, helloBytes)
	m.in = m.Conn
	m.out = m.Conn
	m.wire = withoutTLS(m.Conn)
	m.socket = batchread.NewSocket(m.wire)
	if m.socket != nil {
		m.wire = m.socket
		_, out := m.lowestLayer()
		*out = m.socket
	}
	return m, buffers, err
}

// lowestLayer returns the reader and the writer that use the TCP connection itself.
func (m *meter) lowestLayer() (*io.Reader, *io.Writer) {
	if t := transportOf(m.Conn); t != nil {
		return &t.in, &t.out
	}
	return &m.in, &m.out
}
