package postgres

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A relay is a TCP proxy between a client and its database. It can drop the client's data or hold back a COMMIT.
type relay struct {
	address string
	silent  atomic.Bool
	cut     atomic.Pointer[heldCommit]
}

type heldCommit struct{ deliver, answered chan struct{} }

func newRelay(t *testing.T, database string) *relay {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	t.Cleanup(func() { _ = listener.Close() })
	r := &relay{address: listener.Addr().String()}
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go r.forward(client, database)
		}
	}()
	return r
}

// cutAtCommit closes the client's connection at the next COMMIT, and holds that COMMIT back.
// Calling deliver sends the COMMIT to the database and waits for the answer, which the client never gets.
func (r *relay) cutAtCommit() (deliver func()) {
	held := &heldCommit{make(chan struct{}), make(chan struct{})}
	r.cut.Store(held)
	return func() {
		close(held.deliver)
		<-held.answered
	}
}

func (r *relay) forward(client net.Conn, database string) {
	defer client.Close()
	server, err := net.Dial("tcp", database)
	if err != nil {
		return
	}
	defer server.Close()
	copyDone := make(chan struct{})
	go func() {
		// The wrappers keep io.Copy from splicing, so it notices the closed client only when it has an answer to write.
		_, _ = io.Copy(struct{ io.Writer }{client}, struct{ io.Reader }{server})
		_ = client.Close()
		close(copyDone)
	}()
	buffer := make([]byte, 64<<10)
	for {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if held := r.cut.Load(); held != nil && bytes.HasSuffix(buffer[:n], []byte("commit\x00")) {
			r.cut.Store(nil)
			_ = client.Close()
			<-held.deliver
			_, _ = server.Write(buffer[:n])
			<-copyDone
			close(held.answered)
			return
		}
		if !r.silent.Load() {
			_, _ = server.Write(buffer[:n])
		}
	}
}
