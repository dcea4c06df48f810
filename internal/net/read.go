package net

import (
	"time"

	"github.com/gorilla/websocket"
	"golang.org/x/time/rate"

	"driftlands/internal/protocol"
)

var tooManyCommands = protocol.RateLimited.With("That was too many commands at once.")

// read passes commands to the drain until the connection has to end.
func (c *connection) read() error {
	// A welcome may take long, and the client's silence counts only after it.
	_ = c.ws.SetReadDeadline(time.Time{})
	select {
	case <-c.welcomed:
		c.renewDeadline(time.Now())
	case <-c.outbox.closed:
		return nil
	}
	allowance, _ := c.server.allowances.LoadOrStore(c.outbox.Player, rate.NewLimiter(byteRate, byteBurst))
	c.bytes = allowance.(*rate.Limiter)
	c.meter.allowance = rate.NewLimiter(rawRate, rawBurst)
	if c.meter.socket != nil {
		batched := c.server.backend.Batcher.NewReader(c.meter.socket, c.outbox.closed)
		defer batched.Stop()
		c.meter.in = batched
	}
	for {
		message, err := c.next()
		if err != nil {
			return err
		}
		envelope, err := protocol.ParseEnvelope(message)
		if err != nil {
			return err
		}
		if now := time.Now(); c.commands.AllowN(now, 1) && c.bytes.AllowN(now, len(message)) {
			c.server.backend.Inputs.Command(c.outbox.ID, envelope.Seq, envelope.Type, message)
		} else if envelope.Seq != 0 {
			c.server.backend.Inputs.Refuse(c.outbox.ID, envelope.Seq, tooManyCommands)
		}
	}
}

// next returns a message, which is valid until the next call.
func (c *connection) next() ([]byte, error) {
	kind, body, err := c.ws.NextReader()
	if err != nil {
		return nil, err
	}
	if kind != websocket.TextMessage {
		return nil, protocol.Violation("a binary message")
	}
	c.message.Reset()
	if _, err := c.message.ReadFrom(body); err != nil {
		return nil, err
	}
	return c.message.Bytes(), c.heard()
}

// watchControlFrames makes pings and pongs count, both as signs of life and as flooding.
func (c *connection) watchControlFrames() {
	answer := c.ws.PingHandler()
	c.ws.SetPongHandler(func(string) error { return c.heard() })
	c.ws.SetPingHandler(func(data string) error {
		if err := c.heard(); err != nil {
			return err
		}
		return answer(data)
	})
}

func (c *connection) heard() error {
	now := time.Now()
	if !c.flood.AllowN(now, 1) {
		return protocol.Flooding
	}
	if c.outbox != nil { // nothing puts off the deadline for the hello
		c.renewDeadline(now)
	}
	return nil
}

func (c *connection) renewDeadline(now time.Time) { _ = c.ws.SetReadDeadline(now.Add(silenceTimeout)) }
