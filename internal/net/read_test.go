package net

import (
	"bufio"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"
)

// A pipeWriter answers an upgrade over one end of a pipe.
type pipeWriter struct {
	http.ResponseWriter
	conn net.Conn
}

func (p pipeWriter) Hijack() (net.Conn, *bufio.ReadWriter, error) {
	return p.conn, bufio.NewReadWriter(bufio.NewReader(p.conn), bufio.NewWriter(p.conn)), nil
}

// welcomedPair returns a connection whose welcome has just been written, and its client.
func welcomedPair(t *testing.T) (*connection, *websocket.Conn) {
	near, far := net.Pipe()
	accepted := make(chan *websocket.Conn)
	go func() {
		request, _ := http.ReadRequest(bufio.NewReader(near))
		ws, _ := new(websocket.Upgrader).Upgrade(pipeWriter{httptest.NewRecorder(), near}, request, nil)
		accepted <- ws
	}()
	dialer := websocket.Dialer{NetDialContext: func(context.Context, string, string) (net.Conn, error) { return far, nil }}
	client, _, err := dialer.Dial("ws://game.example/ws", nil)
	if err != nil {
		t.Fatal(err)
	}
	c := newConnection(new(Server), <-accepted, new(meter), "")
	c.outbox = newOutbox("1", "ada")
	c.watchControlFrames()
	close(c.welcomed)
	return c, client
}

func TestASilentClientHasTwoMinutesUntilItHasAnsweredAPingAndThenThirtySeconds(t *testing.T) {
	for name, c := range map[string]struct {
		pongs []string
		want  time.Duration
	}{
		"no pong":          {nil, 2 * time.Minute},
		"an unasked pong":  {[]string{""}, 2 * time.Minute},
		"an answered ping": {[]string{pingData}, 30 * time.Second},
	} {
		synctest.Test(t, func(t *testing.T) {
			connection, client := welcomedPair(t)
			go func() {
				for _, data := range c.pongs {
					_ = client.WriteMessage(websocket.PongMessage, []byte(data))
				}
			}()
			began := time.Now()
			if err := connection.readLoop(); !os.IsTimeout(err) || time.Since(began) != c.want {
				t.Errorf("%s: %v after %v", name, err, time.Since(began))
			}
		})
	}
}
