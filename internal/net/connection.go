package net

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"driftlands/internal/protocol"
)

const (
	helloTimeout   = 5 * time.Second
	pingInterval   = 10 * time.Second
	silenceTimeout = 30 * time.Second
	// closeGrace is how long a closing connection has to take its last messages.
	closeGrace = time.Second

	commandRate, commandBurst = 120, 240
	floodRate, floodBurst     = 1200, 2400
	// What one player says goes to everyone, so without this limit they could
	// flood a friend on a slow line off the server. It allows full lines of
	// ASCII at the full rate of commands.
	byteRate, byteBurst = 80 << 10, 160 << 10

	// sendBufferBytes bounds how far behind a client can be without its outbox knowing.
	sendBufferBytes = 128 << 10
)

// lost is the reason of a connection that can be told nothing more. It is never sent.
var lost = protocol.Close{Code: websocket.CloseAbnormalClosure, Reason: "Lost"}

// A connection has three goroutines: a reader, a writer, and serve, which
// outlives both. Whoever finds that it must end closes the outbox.
type connection struct {
	server   *Server
	ws       *websocket.Conn
	meter    *meter
	address  string
	outbox   *Outbox
	welcomed chan struct{}

	// The reader's.
	commands, bytes, flood *rate.Limiter
	message                bytes.Buffer
}

func newConnection(s *Server, ws *websocket.Conn, m *meter, address string) *connection {
	return &connection{
		server: s, ws: ws, meter: m, address: address, welcomed: make(chan struct{}),
		commands: rate.NewLimiter(commandRate, commandBurst), flood: rate.NewLimiter(floodRate, floodBurst),
	}
}

func (c *connection) serve(ctx context.Context) {
	defer c.ws.Close()
	defer c.server.limit.forget(c.meter.Conn)
	// Once the server stops, no connection has more than closeGrace.
	ended := make(chan struct{})
	defer close(ended)
	defer context.AfterFunc(ctx, func() { c.cutAfter(closeGrace, ended) })()

	player, hello, err := c.greet()
	if err != nil {
		c.server.refusals.Info().Str("address", c.address).Str("reason", reasonOf(err).Reason).Msg("connection turned away")
		c.writeClose(reasonOf(err))
		_ = c.ws.SetReadDeadline(time.Now().Add(closeGrace))
		c.discardInput()
		return
	}
	c.play(player, hello)
}

func (c *connection) cutAfter(grace time.Duration, ended <-chan struct{}) {
	select {
	case <-ended:
	case <-time.After(grace):
		_ = c.ws.Close()
	}
}

func reasonOf(err error) protocol.Close {
	if reason, ok := errors.AsType[protocol.Close](err); ok {
		return reason
	}
	// The library has sent these two itself, and will send no second close.
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code != lost.Code {
		return protocol.Close{Code: closed.Code, Reason: "ClosedByClient"}
	}
	if errors.Is(err, websocket.ErrReadLimit) {
		return protocol.Close{Code: websocket.CloseMessageTooBig, Reason: "TooLarge"}
	}
	return lost
}

func (c *connection) greet() (player string, hello protocol.Hello, err error) {
	c.ws.SetReadLimit(protocol.MaxMessageBytes) // past it the library itself closes with 1009
	if tcp, ok := bare(c.meter.Conn).(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBufferBytes)
	}
	c.watchControlFrames()
	_ = c.ws.SetReadDeadline(time.Now().Add(helloTimeout))
	message, err := c.next()
	if timeout, ok := errors.AsType[net.Error](err); ok && timeout.Timeout() {
		err = protocol.TooSlow
	}
	if err != nil {
		return "", hello, err
	}
	hello, err = protocol.ParseHello(message)
	if err != nil {
		return "", hello, err
	}
	// Admission may wait for the disk, and strangers must not push a friend out meanwhile.
	if !c.server.limit.admit(c.meter.Conn) {
		return "", hello, lost // or its late join could replace the client's next try
	}
	player, err = c.server.backend.Admit(hello)
	if err != nil {
		c.server.limit.addPending(c.meter.Conn)
	}
	return player, hello, err
}

func (c *connection) play(player string, hello protocol.Hello) {
	c.outbox = c.server.hub.Open(player)
	defer c.server.hub.Release(c.outbox)
	c.server.backend.Inputs.Join(c.outbox.ID, player, hello)
	// A ban that comes after this check finds the join ahead of it in the queue.
	if err := c.server.backend.Recheck(hello.Token); err != nil {
		c.outbox.Close(reasonOf(err))
	}

	var both sync.WaitGroup
	c.server.spawn(&both, func() { c.outbox.Close(reasonOf(c.write())) })
	c.server.spawn(&both, func() {
		c.outbox.Close(reasonOf(c.read()))
		c.discardInput()
	})
	<-c.outbox.closed
	c.server.backend.Inputs.Leave(c.outbox.ID)
	reason := c.outbox.reason // it no longer changes
	c.server.log.Info().Str("player", player).Int("code", reason.Code).Str("reason", reason.Reason).Msg("connection closed")

	// A slow client has to read through its backlog to learn that it was slow.
	grace := closeGrace
	if reason == protocol.TooSlow {
		grace = silenceTimeout
	}
	cut := time.AfterFunc(grace, func() { _ = c.ws.Close() })
	defer cut.Stop()
	both.Wait()
}

// discardInput reads until the client hangs up. Closing with input unread would
// reset the connection, and the client might never see why it was closed.
func (c *connection) discardInput() { _, _ = io.CopyN(io.Discard, c.meter.Conn, maxBehindBytes) }
