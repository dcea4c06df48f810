package net

import (
	"io"
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"driftlands/internal/protocol"
)

const (
	// firstPongTimeout replaces silenceTimeout until the client answers a ping. A proxy can take the whole welcome at
	// once and pass it on slowly, and the pings wait behind it.
	firstPongTimeout = 120 * time.Second
	// pingData tells the answer to a ping from the empty pongs that some libraries send unasked.
	pingData = "?"
)

var tooManyCommands = protocol.RateLimited.With("That was too many commands at once.")

// readLoop queues the client's commands for the next drain until the connection has to end.
func (c *connection) readLoop() error {
	// Sending the welcome may take long, so the read deadline starts only after the welcome.
	_ = c.ws.SetReadDeadline(time.Time{})
	select {
	case <-c.welcomed:
		c.firstPongDue = time.Now().Add(firstPongTimeout)
		c.renewDeadline(time.Now())
	case <-c.outbox.closed:
		return nil
	}
	limiter, _ := c.server.byteLimiters.LoadOrStore(c.outbox.Player, rate.NewLimiter(byteRate, byteBurst))
	c.bytes = limiter.(*rate.Limiter)
	c.meter.limiter = rate.NewLimiter(rawRate, rawBurst)
	if c.meter.socket != nil {
		batched, err := c.server.backend.Batcher.NewReader(c.meter.socket, c.outbox.closed)
		if err != nil {
			return err
		}
		defer batched.Stop()
		in, _ := c.meter.lowestLayer()
		*in = batched
	}
	for {
		message, isBinary, err := c.readMessage()
		if err == nil {
			err = c.queueCommand(message, isBinary)
		}
		if err != nil {
			return err
		}
	}
}

func (c *connection) queueCommand(message []byte, isBinary bool) (err error) {
	var envelope protocol.Envelope
	var move protocol.Move
	isMove := isBinary
	if isBinary {
		move, err = protocol.ParseCompactMove(message)
	} else {
		move, isMove = protocol.ParsePlainMove(message)
	}
	if isMove {
		envelope.Seq = move.Seq
	} else {
		envelope, err = protocol.ParseEnvelope(message)
	}
	if err != nil {
		return err
	}
	id, inputs, now := c.outbox.ID, c.server.backend.Inputs, time.Now()
	switch {
	case !c.commands.AllowN(now, 1) || !c.bytes.AllowN(now, len(message)):
		if envelope.Seq != 0 {
			inputs.Answer(id, envelope.Seq, tooManyCommands)
		}
	case isMove:
		inputs.Move(id, move)
	case envelope.Type == protocol.SetPassphraseType:
		inputs.Answer(id, envelope.Seq, c.server.backend.SetPassphrase(c.token, message))
	default:
		inputs.Command(id, c.outbox.Player, envelope.Seq, envelope.Type, message)
	}
	return nil
}

// readMessage returns the next message, which is valid until the next call.
func (c *connection) readMessage() (_ []byte, isBinary bool, _ error) {
	kind, body, err := c.ws.NextReader()
	if err != nil {
		return nil, false, err
	}
	isBinary = kind == websocket.BinaryMessage
	if isBinary && (c.outbox == nil || !c.outbox.isCompact) {
		return nil, false, protocol.Violation("a binary message")
	}
	c.message.Reset()
	// The library's own limit counts the bytes on the wire, and a compressed message can be a thousand times that.
	c.body = io.LimitedReader{R: body, N: protocol.MaxMessageBytes + 1}
	if _, err := c.message.ReadFrom(&c.body); err != nil {
		return nil, false, inflateError(err)
	}
	if c.body.N == 0 {
		return nil, false, tooLarge
	}
	if !c.messageBytes.AllowN(time.Now(), c.message.Len()) {
		return nil, false, protocol.Flooding
	}
	return c.message.Bytes(), isBinary, c.recordActivity()
}

// watchControlFrames makes pings and pongs renew the read deadline and count towards the flood limit.
func (c *connection) watchControlFrames() {
	answer := c.ws.PingHandler()
	c.ws.SetPongHandler(func(data string) error {
		if data == pingData {
			c.firstPongDue = time.Time{}
		}
		return c.recordActivity()
	})
	c.ws.SetPingHandler(func(data string) error {
		if err := c.recordActivity(); err != nil {
			return err
		}
		return answer(data)
	})
}

// recordActivity counts a message, ping or pong towards the flood limit, and renews the read deadline.
func (c *connection) recordActivity() error {
	now := time.Now()
	if !c.flood.AllowN(now, 1) {
		return protocol.Flooding
	}
	if c.outbox != nil { // the deadline for the hello is never extended
		c.renewDeadline(now)
	}
	return nil
}

// renewDeadline skips a change of under a second, to save time on each message.
func (c *connection) renewDeadline(now time.Time) {
	deadline := now.Add(silenceTimeout)
	if deadline.Before(c.firstPongDue) {
		deadline = c.firstPongDue
	}
	if deadline.Sub(c.readDeadline).Abs() >= time.Second {
		c.readDeadline = deadline
		_ = c.ws.SetReadDeadline(deadline)
	}
}
