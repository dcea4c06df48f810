// Package client is a Go client that keeps a mirror of the tables. It starts no
// goroutine: its caller reads, by calling Next, Do or Until, and so always sees
// the mirror between two ticks.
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

// silenceLimit is far more than the second between two ticks.
const silenceLimit = 30 * time.Second

// A Client is one connection. It is not safe for concurrent use. When the
// server closes it, the error is a protocol.Close.
type Client struct {
	*Mirror
	ws      *websocket.Conn
	seq     int64
	message bytes.Buffer
}

// Fields are those of a command, apart from its type and seq.
type Fields map[string]any

// Dial joins the server at url, which ends in /ws. It gives up when ctx ends.
func Dial(ctx context.Context, url string, hello protocol.Hello) (*Client, error) {
	stopWatching := func() bool { return true }
	defer func() { stopWatching() }()
	dialer := websocket.Dialer{NetDialContext: func(_ context.Context, network, address string) (net.Conn, error) {
		conn, err := new(net.Dialer).DialContext(ctx, network, address)
		if err == nil {
			stopWatching = context.AfterFunc(ctx, func() { _ = conn.Close() })
		}
		return conn, err
	}}
	ws, _, err := dialer.DialContext(ctx, url, nil)
	if err != nil {
		return nil, err
	}
	return Join(ws, hello)
}

// Join takes over an open WebSocket. It fills in the hello's type and protocol.
func Join(ws *websocket.Conn, hello protocol.Hello) (*Client, error) {
	c := &Client{ws: ws}
	if err := c.greet(hello); err != nil {
		_ = ws.Close()
		return nil, err
	}
	return c, nil
}

func (c *Client) greet(hello protocol.Hello) error {
	hello.Type, hello.Protocol = "hello", protocol.Version
	if err := c.write(hello); err != nil {
		return err
	}
	message, err := c.Read()
	if err == nil {
		c.Mirror, err = NewMirror(message)
	}
	return err
}

// Close hangs up.
func (c *Client) Close() error { return c.ws.Close() }

// Send sends a command, and returns the seq that its result will have.
func (c *Client) Send(kind string, fields Fields) (seq int64, err error) {
	c.seq++
	command := Fields{"type": kind, "seq": c.seq}
	maps.Copy(command, fields)
	return c.seq, c.write(command)
}

// Next reads one tick into the mirror.
func (c *Client) Next() (protocol.Tick, error) {
	message, err := c.Read()
	if err != nil {
		return protocol.Tick{}, err
	}
	return c.Apply(message)
}

// Do sends a command and reads up to its result. The mirror's Drain is then the one that ran it.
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

func (c *Client) write(message any) error {
	text, err := json.Marshal(message)
	if err != nil {
		return err
	}
	_ = c.ws.SetWriteDeadline(time.Now().Add(silenceLimit))
	return c.ws.WriteMessage(websocket.TextMessage, text)
}

// Read returns the next message, and leaves the mirror alone. The bytes are valid
// until the next call. One other goroutine may Send meanwhile.
func (c *Client) Read() ([]byte, error) {
	_ = c.ws.SetReadDeadline(time.Now().Add(silenceLimit))
	_, body, err := c.ws.NextReader()
	if c.message.Reset(); err == nil {
		_, err = c.message.ReadFrom(body)
	}
	if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
		return nil, protocol.Close{Code: closed.Code, Reason: closed.Text}
	}
	return c.message.Bytes(), err
}
