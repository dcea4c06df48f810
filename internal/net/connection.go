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
	// closeGrace is how long a closing connection has to deliver its last messages.
	closeGrace = time.Second

	commandRate, commandBurst = 120, 240
	floodRate, floodBurst     = 1200, 2400
	// A player's chat goes to everyone, so without this limit one player could send enough to get
	// another disconnected as too slow. The limit allows ASCII chat of full length at the full command rate.
	byteRate, byteBurst = 80 << 10, 160 << 10

	// sendBufferBytes bounds how far behind a client can be without its outbox knowing.
	sendBufferBytes = 128 << 10
)

// connectionLost is the close reason of a connection that can no longer be written to. It is never sent.
var connectionLost = protocol.Close{Code: websocket.CloseAbnormalClosure, Reason: "Lost"}

const closedByClient = "ClosedByClient"

var tooLarge = protocol.Close{Code: websocket.CloseMessageTooBig, Reason: "TooLarge"}

// A connection is one client's WebSocket. It has three goroutines: readLoop, writeLoop, and serve, which starts
// and outlives the other two. To end the connection, any goroutine closes the outbox.
type connection struct {
	server   *Server
	ws       *websocket.Conn
	meter    *meter
	address  string
	origin   string // of the page that has opened it, or ""
	token    string // once it has been admitted
	outbox   *Outbox
	welcomed chan struct{}
	// answered is closed when the client has sent anything after the session's end, or never will. It is nil before the session.
	answered chan struct{}

	canCompress bool // the client and the server have agreed on it

	// Only the writer uses these fields, or the loop while the writer has delegated its work.
	pingDue  time.Time
	writeErr error // of a delegated write

	// Only the goroutine that is reading uses these fields.
	commands, bytes, flood *rate.Limiter
	messageBytes           *rate.Limiter // limits decompressed bytes, at the same rate as bytes on the wire
	body                   io.LimitedReader
	message                bytes.Buffer
	readDeadline           time.Time
	firstPongDue           time.Time // zero once the client has answered a ping
}

func newConnection(s *Server, ws *websocket.Conn, m *meter, address string) *connection {
	return &connection{
		server:       s,
		ws:           ws,
		meter:        m,
		address:      address,
		welcomed:     make(chan struct{}),
		commands:     rate.NewLimiter(commandRate, commandBurst),
		messageBytes: rate.NewLimiter(rawRate, rawBurst),
		flood:        rate.NewLimiter(floodRate, floodBurst),
	}
}

func (c *connection) serve(ctx context.Context) {
	defer c.ws.Close()
	defer c.server.limit.forget(c.meter.Conn)
	// Once the server stops, every connection is closed within closeGrace.
	defer context.AfterFunc(ctx, func() { c.closeAfter(closeGrace) })()

	player, hello, err := c.handshake()
	if err != nil {
		c.server.refusals.Info().
			Str("address", c.address).
			Str("reason", reasonOf(err).Reason).
			Msg("connection turned away")
		c.writeClose(reasonOf(err))
		_ = c.ws.SetReadDeadline(time.Now().Add(closeGrace))
		c.discardInput(maxBehindBytes)
		return
	}
	c.runSession(player, hello)
}

func (c *connection) closeAfter(grace time.Duration) *time.Timer {
	return time.AfterFunc(grace, func() { _ = c.ws.Close() })
}

func reasonOf(err error) protocol.Close {
	if reason, ok := errors.AsType[protocol.Close](err); ok {
		return reason
	}
	// In the next two cases the WebSocket library has already sent a close frame, and will not send another.
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok && closed.Code != connectionLost.Code {
		return protocol.Close{Code: closed.Code, Reason: closedByClient}
	}
	if errors.Is(err, websocket.ErrReadLimit) {
		return tooLarge
	}
	return connectionLost
}

// handshake reads the client's hello and asks the backend to admit the player.
func (c *connection) handshake() (player string, hello protocol.Hello, err error) {
	c.ws.SetReadLimit(protocol.MaxMessageBytes) // above this limit the library itself closes with 1009
	if tcp, ok := withoutTLS(c.meter.Conn).(*net.TCPConn); ok {
		_ = tcp.SetWriteBuffer(sendBufferBytes)
	}
	c.watchControlFrames()
	_ = c.ws.SetReadDeadline(time.Now().Add(helloTimeout))
	message, _, err := c.readMessage()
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
	// Admission may wait for the disk, so the connection stops being pending first.
	// Otherwise new connections could evict it during the wait.
	if !c.server.limit.admit(c.meter.Conn) {
		// The limit has closed this connection. If it still joined, it could replace the client's next connection.
		return "", hello, connectionLost
	}
	player, err = c.server.backend.Admit(hello, c.origin)
	if err != nil {
		c.server.limit.addPending(c.meter.Conn)
	}
	c.token = hello.Token
	if hello.Passphrase != "" {
		hello.Passphrase, hello.Name = "", "" // the name has only found the player, and renames nobody
	}
	return player, hello, err
}

// runSession joins an admitted player to the game, and returns when the reader and the writer have ended.
func (c *connection) runSession(player string, hello protocol.Hello) {
	c.outbox = c.server.hub.Open(player, hello.Compact)
	defer c.server.hub.Release(c.outbox)
	c.server.backend.Inputs.Join(c.outbox.ID, player, hello)
	// A ban that comes after this check is queued after the join, so it still disconnects the player.
	if err := c.server.backend.Recheck(c.token); err != nil {
		c.outbox.Close(reasonOf(err))
	}

	var loops sync.WaitGroup
	c.answered = make(chan struct{})
	c.server.spawn(&loops, func() { c.outbox.Close(reasonOf(c.writeLoop())) })
	c.server.spawn(&loops, func() {
		ended := reasonOf(c.readLoop())
		c.outbox.Close(ended)
		if ended.Reason != closedByClient {
			c.discardInput(1)
		}
		close(c.answered)
		c.discardInput(maxBehindBytes)
	})
	<-c.outbox.closed
	c.server.backend.Inputs.Leave(c.outbox.ID)
	reason := c.outbox.reason // safe without the lock, because the reason is set only once
	c.server.log.Info().
		Str("player", player).
		Int("code", reason.Code).
		Str("reason", reason.Reason).
		Msg("connection closed")

	// A slow client has to read through its backlog before it sees the close frame.
	grace := closeGrace
	if reason == protocol.TooSlow {
		grace = silenceTimeout
	}
	defer c.closeAfter(grace).Stop()
	loops.Wait()
}

// discardInput reads so many bytes, or until the client hangs up. Closing with input unread would
// reset the connection, and the client might never see why it was closed.
func (c *connection) discardInput(n int64) {
	_, _ = io.CopyN(io.Discard, c.meter.wire, n)
}
