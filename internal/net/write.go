package net

import (
	"io"
	"sync"
	"time"

	"github.com/gorilla/websocket"

	"driftlands/internal/protocol"
)

// write empties the outbox until it is closed or the connection fails. Ticks
// have no deadline: the outbox closes itself when they fall behind.
func (c *connection) write() (err error) {
	var pingDue time.Time
	for err == nil {
		switch mail, ok := c.outbox.Take(); {
		case !ok:
			<-c.outbox.ready
		case mail.Welcome != nil:
			err = c.writeWelcome(mail.Welcome)
			pingDue = time.Now().Add(pingInterval)
		case mail.Close.Code != 0:
			c.writeClose(mail.Close)
			return nil
		default:
			// There is a tick every second, so pings need no timer.
			if err = c.writeFrame(mail.Frame); err == nil && time.Until(pingDue) <= 0 {
				pingDue = time.Now().Add(pingInterval)
				err = c.ws.WriteMessage(websocket.PingMessage, nil)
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
	*buffer = append(append((*buffer)[:0], f.Shared...), f.Own...)
	return c.ws.WriteMessage(websocket.TextMessage, *buffer)
}

func (c *connection) writeWelcome(w *Welcome) error {
	c.server.log.Info().Str("player", w.You).Str(
		"name",
		c.server.backend.NameIn(w.view, w.You),
	).Str("address", c.address).Msg(
		"player joined",
	)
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

// A progressWriter lets a long message take any time, so long as it moves.
type progressWriter struct {
	ws      *websocket.Conn
	message io.Writer
}

func (p progressWriter) Write(piece []byte) (int, error) {
	_ = p.ws.SetWriteDeadline(time.Now().Add(silenceTimeout))
	return p.message.Write(piece)
}

// writeClose is the last write. The client hangs up in turn, or is cut off.
func (c *connection) writeClose(reason protocol.Close) {
	if reason != lost {
		_ = c.ws.WriteControl(websocket.CloseMessage, websocket.FormatCloseMessage(reason.Code, reason.Reason),
			time.Now().Add(silenceTimeout))
	}
	if half, ok := c.meter.Conn.(interface{ CloseWrite() error }); ok {
		_ = half.CloseWrite()
	}
}
