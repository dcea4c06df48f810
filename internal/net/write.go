package net

import (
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
	var pingDue time.Time
	for err == nil {
		next, ok := c.outbox.Take()
		switch {
		case !ok:
			<-c.outbox.ready
		case next.Welcome != nil:
			err = c.writeWelcome(next.Welcome)
			pingDue = time.Now().Add(pingInterval)
		case next.Close.Code != 0:
			c.writeClose(next.Close)
			return nil
		default:
			err = c.writeFrame(next.Frame)
			// There is at least one tick every second, so pings need no timer.
			if err == nil && time.Until(pingDue) <= 0 {
				pingDue = time.Now().Add(pingInterval)
				err = c.ws.WriteMessage(websocket.PingMessage, []byte(pingData))
			}
		}
	}
	return err
}

var frameBuffers = sync.Pool{New: func() any { return new([]byte) }}

// writeFrame joins the parts first, so that a tick is one system call.
func (c *connection) writeFrame(f Frame) error {
	buffer := frameBuffers.Get().(*[]byte)
	defer frameBuffers.Put(buffer)
	*buffer = append((*buffer)[:0], f.Shared...)
	*buffer = append(*buffer, f.Own...)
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
	if err := w.Stream(progressWriter{c.ws, message}); err != nil {
		return err
	}
	if err := message.Close(); err != nil {
		return err
	}
	close(c.welcomed)
	return c.ws.SetWriteDeadline(time.Time{})
}

// A progressWriter renews the write deadline before each piece, so a long message times out only if it stalls.
type progressWriter struct {
	ws      *websocket.Conn
	message io.Writer
}

func (p progressWriter) Write(piece []byte) (int, error) {
	_ = p.ws.SetWriteDeadline(time.Now().Add(silenceTimeout))
	return p.message.Write(piece)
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
	}
	if reason.Message != "" {
		return // Node 20 loses a message and a close frame that arrive together with the end of the stream
	}
	if c.answered != nil {
		// A proxy drops both directions at the end of the stream. A browser that still has to send a pong
		// then fails to send its close frame, and reports a lost connection in place of the reason.
		<-c.answered
	}
	if half, ok := c.meter.Conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}
