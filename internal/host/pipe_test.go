package host

import (
	"context"
	"net"
	"time"
)

// A pipeListener accepts connections in memory.
type pipeListener struct {
	accepted chan net.Conn
	closed   chan struct{}
}

func (l pipeListener) Addr() net.Addr { return &net.TCPAddr{} }

func (l pipeListener) Close() error {
	close(l.closed)
	return nil
}

func (l pipeListener) Accept() (net.Conn, error) {
	select {
	case conn := <-l.accepted:
		return conn, nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

func (l pipeListener) dial(context.Context, string, string) (net.Conn, error) {
	clientEnd, serverEnd := net.Pipe()
	select {
	case l.accepted <- serverEnd:
		return newWriteBufferedConn(clientEnd), nil
	case <-l.closed:
		return nil, net.ErrClosed
	}
}

// A writeBufferedConn is a client's end of a pipe. Like a TCP connection, and unlike a bare pipe,
// it accepts writes while the server is not reading. Nothing is buffered in the other direction,
// so a client that stops reading blocks the server's writes at once.
type writeBufferedConn struct {
	net.Conn
	queued chan []byte
	ctx    context.Context
	cancel context.CancelFunc
}

func newWriteBufferedConn(conn net.Conn) net.Conn {
	c := &writeBufferedConn{Conn: conn, queued: make(chan []byte, 4096)}
	c.ctx, c.cancel = context.WithCancel(context.Background())
	go func() {
		for {
			select {
			case data := <-c.queued:
				_, _ = conn.Write(data)
			case <-c.ctx.Done():
				return
			}
		}
	}()
	return c
}

func (c *writeBufferedConn) Write(data []byte) (int, error) {
	select {
	case c.queued <- append([]byte(nil), data...):
		return len(data), nil
	case <-c.ctx.Done():
		return 0, net.ErrClosed
	}
}

func (c *writeBufferedConn) SetWriteDeadline(time.Time) error { return nil }

func (c *writeBufferedConn) Close() error {
	c.cancel()
	return c.Conn.Close()
}
