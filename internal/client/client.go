// Package client is a Go client that keeps a mirror of the server's tables. It starts no goroutine. The mirror changes
// only while the caller is in Next, Do or Until, so the caller never sees half of a tick.
package client

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"maps"
	"net"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/gorilla/websocket"

	"driftlands/internal/protocol"
)

// ioTimeout bounds each read and write. The server sends a tick at least once a second.
const ioTimeout = 30 * time.Second

// A Client is one connection. It is not safe for concurrent use.
// When the server closes the connection, reads fail with a protocol.Close.
type Client struct {
	*Mirror
	ws      *websocket.Conn
	seq     int64
	message bytes.Buffer
	// isCompact is set if the hello has asked for that form, and the server has it.
	isCompact bool
}

// Fields are the arguments of a command: every key except type and seq.
type Fields map[string]any

// Dial joins the server at url, which ends in /ws. It gives up when ctx ends.
func Dial(ctx context.Context, url string, hello protocol.Hello) (*Client, error) {
	stopWatching := func() bool { return true }
	defer func() { stopWatching() }()
	dial := func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			stopWatching = context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}
	dialer := websocket.Dialer{NetDialContext: dial}
	ws, _, err := dialer.DialContext(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	return Join(ws, hello)
}

// Join sends the hello on an open WebSocket and reads the welcome. It fills in the hello's type and protocol.
// On failure it closes the WebSocket.
func Join(ws *websocket.Conn, hello protocol.Hello) (*Client, error) {
	c := &Client{ws: ws}
	if err := c.handshake(hello); err != nil {
		_ = ws.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) handshake(hello protocol.Hello) error {
	hello.Type = "hello"
	hello.Protocol = protocol.Version
	text, err := json.Marshal(hello)
	if err == nil {
		err = c.write(websocket.TextMessage, text)
	}
	if err != nil {
		return err
	}
	message, err := c.Read()
	if err == nil {
		c.Mirror, err = NewMirror(message)
	}
	c.isCompact = err == nil && c.Welcome.Compact
	return err
}

// Close closes the connection.
func (c *Client) Close() error { return c.ws.Close() }

// Send sends a command, and returns the seq that its result will have.
func (c *Client) Send(kind string, fields Fields) (seq int64, err error) {
	c.seq++
	command := Fields{"type": kind, "seq": c.seq}
	maps.Copy(command, fields)
	text, err := json.Marshal(command)
	if err != nil {
		return 0, err
	}
	if move, isMove := protocol.ParsePlainMove(text); isMove && c.isCompact {
		return c.seq, c.write(websocket.BinaryMessage, move.AppendCompact(nil))
	}
	return c.seq, c.write(websocket.TextMessage, text)
}

// Next reads one tick into the mirror.
func (c *Client) Next() (protocol.Tick, error) {
	message, err := c.Read()
	if err != nil {
		return protocol.Tick{}, err
	}
	return c.Apply(message)
}

// Do sends a command and reads ticks until its result arrives.
// The mirror's Drain is then the drain that ran the command.
func (c *Client) Do(kind string, fields Fields) (protocol.Result, error) {
	seq, err := c.Send(kind, fields)
	for err == nil {
		var tick protocol.Tick
		tick, err = c.Next()
		for _, result := range tick.Results {
			if result.Seq == seq {
				return result, nil
			}
		}
	}
	return protocol.Result{}, err
}

// Until reads ticks until done reports true, or ctx ends.
func (c *Client) Until(ctx context.Context, done func() bool) error {
	for !done() {
		if _, err := c.Next(); err != nil || ctx.Err() != nil {
			return cmp.Or(err, ctx.Err())
		}
	}
	return nil
}

func (c *Client) write(kind int, message []byte) error {
	_ = c.ws.SetWriteDeadline(time.Now().Add(ioTimeout))
	return c.ws.WriteMessage(kind, message)
}

// Read returns the next message without applying it to the mirror. The bytes are valid
// until the next call. One other goroutine may call Send at the same time.
func (c *Client) Read() ([]byte, error) {
	_ = c.ws.SetReadDeadline(time.Now().Add(ioTimeout))
	_, body, err := c.ws.NextReader()
	c.message.Reset()
	if err == nil {
		_, err = c.message.ReadFrom(body)
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return nil, protocol.Close{Code: closed.Code, Reason: closed.Text}
	}
	if err == nil && bytes.HasPrefix(c.message.Bytes(), []byte(`{"type":"closing"`)) {
		var closing protocol.Closing
		_ = json.Unmarshal(c.message.Bytes(), &closing) // the close itself matters more
		_, err = c.Read()
		if closed, ok := errors.AsType[protocol.Close](err); ok {
			err = closed.With(closing.Message)
		}
	}
	return c.message.Bytes(), err
}
