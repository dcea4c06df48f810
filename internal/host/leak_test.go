package host

import (
	"context"
	"net"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"
	"go.uber.org/goleak"

	"driftlands/internal/base/disk/disktest"
	"driftlands/internal/client"
)

func TestNoGoroutineOutlivesAStop(t *testing.T) {
	before := goleak.IgnoreCurrent()
	h, err := openHost(disktest.New(), defaults(), shippedContent(), time.Now(), zerolog.Nop())
	check(t, err)
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, stop := context.WithCancel(t.Context())
	done := make(chan error)
	go func() { done <- runOn(ctx, h, listener) }()

	// None of these clients disconnects or keeps reading, so the server has to close each connection.
	url := "ws://" + listener.Addr().String() + "/ws"
	silent, err := net.Dial("tcp", listener.Addr().String())
	check(t, err)
	defer silent.Close()
	noHello, _, err := new(websocket.Dialer).Dial(url, nil)
	check(t, err)
	defer noHello.Close()
	for _, name := range []string{"Ada", "Ada", "Bo"} {
		player, err := client.Dial(ctx, url, helloFor(name))
		check(t, err)
		defer player.Close()
	}

	stop()
	check(t, <-done)
	goleak.VerifyNone(t, before)
}
