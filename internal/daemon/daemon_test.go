package daemon

import (
	"context"
	"errors"
	"net"
	"testing"

	"github.com/rs/zerolog"

	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestARunCanEndAndAnotherBeginWhileTheLockAndThePortStay(t *testing.T) {
	settings := config.Defaults()
	settings.Host.DataDir = t.TempDir()
	settings.Host.Listen = "127.0.0.1:0"
	settings.Host.Invite = "the-invite"
	setup := must(NewSetup(settings))
	if err := setup.LoadContent(); err != nil {
		t.Fatal(err)
	}
	d := newDaemon(setup, Options{OnReady: func(string, string) {}}, zerolog.Nop())
	defer d.close()
	world := must(d.acquire(t.Context()))
	if err := d.listen(); err != nil {
		t.Fatal(err)
	}
	address := d.gamePort.address().String()

	runs := map[string]bool{}
	for _, name := range []string{"Ada", ""} { // only a player who is in the save can join without a name
		h := must(d.boot(world))
		ctx, stop := context.WithCancel(t.Context())
		ended := make(chan error)
		go func() { ended <- d.run(ctx, h, world) }()
		hello := protocol.Hello{Token: "the-secret-token-of-ada", Name: name, Invite: "the-invite"}
		ada := must(client.Dial(ctx, "ws://"+address+"/ws", hello))
		runs[ada.Welcome.RunID] = true
		stop()
		if err := errors.Join(ada.Close(), <-ended); err != nil {
			t.Fatal(err)
		}

		if err := must(setup.FindStore()).Lock(); !errors.Is(err, persist.ErrInUse) {
			t.Fatal("the lock was given up between two runs: ", err)
		}
		_ = must(net.Dial("tcp", address)).Close()
		world = must(d.load(t.Context()))
	}
	if len(runs) != 2 {
		t.Errorf("the runs are %v", runs)
	}
}
