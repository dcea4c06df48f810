package postgres

import (
	"bytes"
	"io"
	"net"
	"sync/atomic"
	"testing"
)

// A relay is the network between a client and its database.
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
			go r.carry(client, database)
		}
	}()
	return r
}

// cutAtCommit hangs up on the next COMMIT. Only deliver passes it on, and waits for the answer that the client never gets.
func (r *relay) cutAtCommit() (deliver func()) {
	held := &heldCommit{make(chan struct{}), make(chan struct{})}
	r.cut.Store(held)
	return func() {
		close(held.deliver)
		<-held.answered
	}
}

func (r *relay) carry(client net.Conn, database string) {
	defer client.Close()
	server, err := net.Dial("tcp", database)
	if err != nil {
		return
	}
	defer server.Close()
	unheard := make(chan struct{})
	go func() {
		_, _ = io.Copy(struct{ io.Writer }{client}, struct{ io.Reader }{server}) // not spliced, so that it ends only at a write
		_ = client.Close()
		close(unheard)
	}()
	for buffer := make([]byte, 64<<10); ; {
		n, err := client.Read(buffer)
		if err != nil {
			return
		}
		if held := r.cut.Load(); held != nil && bytes.HasSuffix(buffer[:n], []byte("commit\x00")) {
			r.cut.Store(nil)
			_ = client.Close()
			<-held.deliver
			_, _ = server.Write(buffer[:n])
			<-unheard
			close(held.answered)
			return
		}
		if !r.silent.Load() {
			_, _ = server.Write(buffer[:n])
		}
	}
}
