package net

import (
	"bufio"
	"net"
	"net/http"
	"sync/atomic"
	"time"

	"golang.org/x/time/rate"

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
}

func (m *meter) Write(data []byte) (int, error) {
	n, err := m.Conn.Write(data)
	m.traffic.Sent.Add(int64(n))
	return n, err
}

// Close does not wait for TLS to say goodbye to a client that has stopped reading.
func (m *meter) Close() error { return bare(m.Conn).Close() }

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.Conn.Read(buffer)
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
	w.meter.allowance = rate.NewLimiter(0, helloBytes)
	w.meter.Conn, buffers, err = http.NewResponseController(w.ResponseWriter).Hijack()
	return w.meter, buffers, err
}
