package net

import (
	"bufio"
	"net"
	"net/http"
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

// A meter is a connection whose Read fails with Flooding when too much arrives.
type meter struct {
	net.Conn
	allowance *rate.Limiter
}

func (m *meter) Read(buffer []byte) (int, error) {
	n, err := m.Conn.Read(buffer)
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
