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

// These count bytes as they arrive, framing included. A message can be cut into
// endless empty frames, which no limit on messages would ever see.
const (
	helloBytes        = 64 << 10
	rawRate, rawBurst = 1 << 20, 2 << 20
)

// Traffic counts the bytes of all WebSockets.
type Traffic struct{ Received, Sent atomic.Int64 }

// A meter is a connection whose Read fails with Flooding when too much arrives.
type meter struct {
	net.Conn
	allowance *rate.Limiter
	traffic   *Traffic
	in        io.Reader // the connection itself, or a batched reader
	out       io.Writer
	socket    *batchread.Socket // nil for TLS, and off Linux
	deadline  time.Time
}

// SetWriteDeadline is called, under the library's lock, before every frame.
func (m *meter) SetWriteDeadline(t time.Time) error {
	if t.Equal(m.deadline) {
		return nil
	}
	m.deadline = t
	return m.Conn.SetWriteDeadline(t)
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.out.Write(data)
	m.traffic.Sent.Add(int64(n))
	return n, err
}

// Close does not wait for TLS to say goodbye to a client that has stopped reading.
func (m *meter) Close() error { return bare(m.Conn).Close() }

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.in.Read(buffer)
	m.traffic.Received.Add(int64(n))
	if !m.allowance.AllowN(time.Now(), n) {
		return 0, protocol.Flooding
	}
	return n, err
}

// A meteredWriter puts a meter under the WebSocket that it is upgraded to.
type meteredWriter struct {
	http.ResponseWriter
	meter *meter
}

func (w meteredWriter) Hijack() (_ net.Conn, buffers *bufio.ReadWriter, err error) {
	m := w.meter
	m.Conn, buffers, err = http.NewResponseController(w.ResponseWriter).Hijack()
	m.allowance = rate.NewLimiter(0, helloBytes)
	m.in = m.Conn
	m.out = m.Conn
	m.socket = batchread.NewSocket(m.Conn)
	if m.socket != nil {
		m.out = m.socket
	}
	return m, buffers, err
}
