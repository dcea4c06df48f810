package daemon

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/report/logging"
	"driftlands/internal/worlds/setup"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestAReloadBeginsANewRunWhileTheLockAndThePortStay(t *testing.T) {
	settings := config.Defaults()
	settings.Host.DataDir = t.TempDir()
	settings.Host.Listen = "127.0.0.1:0"
	settings.Host.Invite = "the-invite"
	setup := must(setup.New(settings))
	if err := setup.LoadContent(); err != nil {
		t.Fatal(err)
	}
	urls := make(chan string, 1)
	p := newProcess(Options{
		OnBanner:     func(banner Banner) { urls <- strings.Split(banner.Link, "#")[0] },
		ReadSettings: func() (config.Settings, error) { return settings, nil },
	}, zerolog.Nop(), new(logging.Recent))
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- p.serve(ctx, newDaemon(p, setup)) }()
	socketURL := "ws" + strings.TrimPrefix(<-urls, "http") + "ws"

	runs := map[string]bool{}
	for _, name := range []string{"Ada", ""} { // only a player who is in the save can join without a name
		ada := must(client.Dial(ctx, socketURL, protocol.Hello{Token: "the-secret-token-of-ada", Name: name, Invite: "the-invite"}))
		defer ada.Close()
		runs[ada.Welcome.RunID] = true
		must(admin.Reload.Send(ctx, admin.Client{Settings: settings.Host, FindStore: setup.FindStore}, admin.Empty{}))
		if err := must(setup.FindStore()).Lock(); !errors.Is(err, persist.ErrInUse) {
			t.Fatal("the lock was given up between two runs: ", err)
		}
	}
	stop()
	if err := <-ended; err != nil || len(runs) != 2 {
		t.Errorf("the runs are %v, and the daemon ended with %v", runs, err)
	}
}
