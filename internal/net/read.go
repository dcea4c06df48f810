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
		batched := c.server.backend.Batcher.NewReader(c.meter.socket, c.outbox.closed)
		defer batched.Stop()
		in, _ := c.meter.lowestLayer()
		*in = batched
	}
	for {
		message, err := c.readMessage()
		if err != nil {
			return err
		}
		envelope, err := protocol.ParseEnvelope(message)
		if err != nil {
			return err
		}
		inputs, now := c.server.backend.Inputs, time.Now()
		switch {
		case !c.commands.AllowN(now, 1) || !c.bytes.AllowN(now, len(message)):
			if envelope.Seq != 0 {
				inputs.Answer(c.outbox.ID, envelope.Seq, tooManyCommands)
			}
		case envelope.Type == protocol.SetPassphraseType:
			inputs.Answer(c.outbox.ID, envelope.Seq, c.server.backend.SetPassphrase(c.token, message))
		default:
			inputs.Command(c.outbox.ID, c.outbox.Player, envelope.Seq, envelope.Type, message)
		}
	}
}

// readMessage returns the next text message, which is valid until the next call.
func (c *connection) readMessage() ([]byte, error) {
	kind, body, err := c.ws.NextReader()
	if err != nil {
		return nil, err
	}
	if kind != websocket.TextMessage {
		return nil, protocol.Violation("a binary message")
	}
	c.message.Reset()
	// The library's own limit counts the bytes on the wire, and a compressed message can be a thousand times that.
	c.body = io.LimitedReader{R: body, N: protocol.MaxMessageBytes + 1}
	if _, err := c.message.ReadFrom(&c.body); err != nil {
		return nil, inflateError(err)
	}
	if c.body.N == 0 {
		return nil, tooLarge
	}
	if !c.messageBytes.AllowN(time.Now(), c.message.Len()) {
		return nil, protocol.Flooding
	}
	return c.message.Bytes(), c.recordActivity()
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

func (c *connection) renewDeadline(now time.Time) {
	deadline := now.Add(silenceTimeout)
	if deadline.Before(c.firstPongDue) {
		deadline = c.firstPongDue
	}
	_ = c.ws.SetReadDeadline(deadline)
}
