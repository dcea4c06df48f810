package batchread

import (
	"bytes"
	"errors"
	"io"
	"net"
	"os"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// batchedPair returns the two ends of a real connection.
func batchedPair(t *testing.T, p *Batcher, closed chan struct{}) (client, accepted net.Conn, server *Reader) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	must(t, err)
	defer listener.Close()
	client, err = net.Dial("tcp", listener.Addr().String())
	must(t, err)
	accepted, err = listener.Accept()
	must(t, err)
	socket := NewSocket(accepted)
	t.Cleanup(func() { _, _ = client.Close(), socket.Close() })
	server, err = p.NewReader(socket, closed)
	must(t, err)
	return client, socket, server
}

func collectUntil[T any](p *Batcher, done chan T) T {
	for {
		select {
		case result := <-done:
			return result
		case <-time.After(time.Millisecond):
			p.Collect()
		}
	}
}

func TestBatchedReadersGetEveryByteInOrderAndThenTheEnd(t *testing.T) {
	var p Batcher
	const connections = 20
	same := make(chan bool)
	for i := range connections {
		client, _, server := batchedPair(t, &p, nil)
		var sent []byte
		for n := range 1 + i*3000 { // from one byte to past every buffer
			sent = append(sent, byte(n%251))
		}
		go func() {
			_, _ = client.Write(sent)
			_ = client.Close()
		}()
		go func() {
			got, err := io.ReadAll(server)
			server.Stop()
			same <- err == nil && bytes.Equal(got, sent)
		}()
	}
	for range connections {
		if !collectUntil(&p, same) {
			t.Error("a reader got other bytes than were sent")
		}
	}
	if len(p.waiting) > 0 {
		t.Errorf("%d readers are still waiting", len(p.waiting))
	}
}

func TestAWaitingReaderEndsWithItsOutboxOrItsDeadline(t *testing.T) {
	var p Batcher
	ended := make(chan error)
	read := func(w *Reader) {
		_, err := w.Read(make([]byte, 1))
		w.Stop()
		ended <- err
	}

	closed := make(chan struct{})
	_, _, server := batchedPair(t, &p, closed)
	go read(server)
	close(closed)
	if err := <-ended; !errors.Is(err, net.ErrClosed) { // with no Collect, as after the loop has stopped
		t.Error(err)
	}

	_, accepted, server := batchedPair(t, &p, nil)
	must(t, accepted.SetReadDeadline(time.Now().Add(10*time.Millisecond)))
	go read(server)
	if err := collectUntil(&p, ended); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
}

// On the fake clock, the limit passes only once every reader is asleep.
func TestCollectWaitsForWhatHadArrivedButOnlyUpToItsLimit(t *testing.T) {
	for _, decoding := range []time.Duration{collectLimit / 2, time.Minute} {
		synctest.Test(t, func(t *testing.T) {
			var p Batcher
			var handled atomic.Bool
			closed := make(chan struct{})
			client, _, server := batchedPair(t, &p, closed)
			go func() {
				for _, err := server.Read(make([]byte, 8)); err == nil; _, err = server.Read(make([]byte, 8)) {
					time.Sleep(decoding)
					handled.Store(true)
				}
			}()
			synctest.Wait()
			_, err := client.Write([]byte{1})
			must(t, err)
			began := time.Now()
			for tries := 0; time.Since(began) == 0 && tries < 1_000_000; tries++ { // until the byte is through
				p.Collect()
			}
			took := time.Since(began)
			if took != min(decoding, collectLimit) || handled.Load() != (decoding < collectLimit) {
				t.Errorf("with a reader that takes %v, it took %v", decoding, took)
			}
			close(closed)
			time.Sleep(time.Hour)
		})
	}
}

func TestWritesNeverWaitAndArriveInOrder(t *testing.T) {
	client, _, server := batchedPair(t, new(Batcher), nil)
	socket := server.socket
	var sent []byte
	for isDone := true; isDone; { // until the client, who is not reading, has let the buffers fill
		piece := bytes.Repeat([]byte{byte(len(sent) % 251)}, 100_003)
		sent = append(sent, piece...)
		_, err := socket.Write(piece)
		must(t, err)
		isDone, err = socket.TryFlush()
		must(t, err)
	}
	_, err := socket.Write([]byte("last"))
	must(t, err)
	if err := socket.Flush(time.Now()); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Error(err)
	}
	go func() { _, _ = socket.Flush(time.Time{}), socket.CloseWrite() }()
	if got, err := io.ReadAll(client); err != nil || !bytes.Equal(got, append(sent, "last"...)) {
		t.Errorf("got %d bytes of %d: %v", len(got), len(sent)+4, err)
	}
}
