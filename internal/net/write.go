package net

import (
	"cmp"
	"io"
	"slices"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/protocol"
)

// writeLoop sends the outbox's messages until the outbox is closed or the connection fails. Ticks have no write
// deadline, because the outbox closes itself when the client falls behind.
func (c *connection) writeLoop() (err error) {
	writeNow := func(f Frame) bool {
		c.writeErr = c.writeTick(f)
		isDone, _ := c.meter.socket.TryFlush() // after an error, the writer gets it again
		return c.writeErr == nil && isDone
	}
	for err == nil {
		next, ok := c.outbox.Take()
		switch {
		case c.writeErr != nil:
			return c.writeErr
		case next.Welcome != nil:
			err = c.writeWelcome(next.Welcome)
			c.pingDue = time.Now().Add(pingInterval)
		case next.Close.Code != 0:
			c.writeClose(next.Close)
			return nil
		case ok:
			err = c.writeTick(next.Frame)
		}
		if err == nil {
			err = c.meter.flush(time.Time{})
		}
		if err == nil && !ok {
			if hasSentWelcome := !c.pingDue.IsZero(); hasSentWelcome && c.meter.socket != nil {
				c.outbox.delegate(writeNow)
			}
			<-c.outbox.ready
		}
	}
	return err
}

// writeTick also sends the pings. There is at least one tick every second, so they need no timer.
func (c *connection) writeTick(f Frame) error {
	if err := c.writeFrame(f); err != nil || time.Until(c.pingDue) > 0 {
		return err
	}
	c.pingDue = time.Now().Add(pingInterval)
	return c.ws.WriteMessage(websocket.PingMessage, []byte(pingData))
}

var frameBuffers = sync.Pool{New: func() any { return new([]byte) }}

// writeFrame joins the parts first, so that a tick is one system call.
func (c *connection) writeFrame(f Frame) error {
	buffer := frameBuffers.Get().(*[]byte)
	defer frameBuffers.Put(buffer)
	*buffer = append((*buffer)[:0], f.Shared...)
	*buffer = append(*buffer, f.Own...)
	if protocol.IsCompact(f.Shared) {
		return c.ws.WriteMessage(websocket.BinaryMessage, *buffer)
	}
	return c.ws.WriteMessage(websocket.TextMessage, *buffer)
}

func (c *connection) writeWelcome(w *Welcome) error {
	name := c.server.backend.Welcomed(w.view, w.You)
	c.server.log.Info().
		Str("player", w.You).
		Str("name", name).
		Str("address", c.address).
		Msg("player joined")

	w.Chat = slices.Clone(w.Chat)
	for i, line := range w.Chat {
		w.Chat[i].Text = c.server.backend.HideSecrets(line.Text)
	}

	c.ws.EnableWriteCompression(false)
	if c.canCompress && c.server.compressors.acquire(c.outbox.closed) {
		defer c.server.compressors.release()
		_ = c.ws.SetCompressionLevel(welcomeCompression)
		c.ws.EnableWriteCompression(true)
		defer c.ws.EnableWriteCompression(false)
	}
	message, err := c.ws.NextWriter(websocket.TextMessage)
	if err != nil {
		return err
	}
	if err := w.Stream(progressWriter{c, message}); err != nil {
		return err
	}
	if err := cmp.Or(message.Close(), c.meter.flush(time.Now().Add(silenceTimeout))); err != nil {
		return err
	}
	close(c.welcomed)
	return c.ws.SetWriteDeadline(time.Time{})
}

// A progressWriter renews the write deadline before each piece, so a long message times out only if it stalls.
type progressWriter struct {
	c       *connection
	message io.Writer
}

func (p progressWriter) Write(piece []byte) (int, error) {
	deadline := time.Now().Add(silenceTimeout)
	_ = p.c.ws.SetWriteDeadline(deadline)
	n, err := p.message.Write(piece)
	if err != nil {
		return n, err
	}
	return n, p.c.meter.flush(deadline)
}

// writeClose sends the close frame, which is the last write. The client should then close its end. If it does not,
// the server closes the connection after a grace period.
func (c *connection) writeClose(reason protocol.Close) {
	if reason.Message != "" {
		_ = c.ws.SetWriteDeadline(time.Now().Add(silenceTimeout))
		_ = c.ws.WriteMessage(websocket.TextMessage, jsonfile.Encode(protocol.Closing{Type: "closing", Message: reason.Message}))
	}
	if reason != connectionLost {
		_ = c.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(reason.Code, reason.Reason),
			time.Now().Add(silenceTimeout))
		_ = c.meter.flush(time.Now().Add(silenceTimeout))
	}
	if reason.Message != "" {
		return // Node 20 loses a message and a close frame that arrive together with the end of the stream
	}
	if c.answered != nil {
		// A proxy drops both directions at the end of the stream. A browser that still has to send a pong
		// then fails to send its close frame, and reports a lost connection in place of the reason.
		<-c.answered
	}
	c.meter.closeWrite()
}
