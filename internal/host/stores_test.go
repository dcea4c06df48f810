package host

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"strings"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/client"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/protocol"
	"driftlands/internal/store"
	"driftlands/internal/store/folder"
	"driftlands/internal/store/postgres"
	"driftlands/internal/store/postgres/pgtest"
	"driftlands/internal/worlds"
)

// These tests run in real time, on a real folder and a real database.

// A buggyStore hands the first flush that contains Ada to a hook, which may panic or run the flush.
type buggyStore struct {
	store.Store
	hook func(flush func())
}

func (s *buggyStore) Flush(save persist.PendingSave, backups int) (warning, err error) {
	flush := func() { warning, err = s.Store.Flush(save, backups) }
	hook := s.hook
	if hook != nil && hasAda(save) {
		s.hook = nil
		hook(flush)
	} else {
		flush()
	}
	return warning, err
}

func hasAda(save persist.PendingSave) bool {
	for _, row := range save.Changes() {
		if bytes.Contains(row, []byte(`"Ada"`)) {
			return true
		}
	}
	return false
}

func TestAPanicLeavesAWholeWorldInEitherStore(t *testing.T) {
	// Each bug is triggered by the flush that saves Ada's join.
	bugs := map[string]func(h *Host, flush func()){
		"BeforeTheWrite": func(*Host, func()) { panic("in the flusher") },
		"InHashing": func(h *Host, flush func()) {
			working := *h.world.Encoder
			defer func() { *h.world.Encoder = working }()
			*h.world.Encoder = persist.Encoder{}
			flush()
		},
		"InTheLoop": func(h *Host, flush func()) {
			unencodable := game.Join{Player: strings.Repeat("b", 32), Name: "\xff"}
			h.queue.Push("bug", game.Input{Connection: "bug", Action: unencodable})
			<-h.looping.Done()
			flush()
		},
	}
	t.Run("Folder", func(t *testing.T) {
		for name, bug := range bugs {
			t.Run(name, func(t *testing.T) { servePastAPanic(t, folder.DataDir{FS: disk.OS{}, Path: t.TempDir()}, bug) })
		}
	})
	t.Run("PostgreSQL", func(t *testing.T) {
		database, err := postgres.Open(pgtest.Start(t).URL())
		check(t, err)
		defer database.Close()
		for name, bug := range bugs {
			t.Run(name, func(t *testing.T) { servePastAPanic(t, database, bug) })
		}
	})
}

func servePastAPanic(t *testing.T, catalog store.Catalog, bug func(h *Host, flush func())) {
	settings := config.Defaults()
	loader := newLoader(settings, shippedContent(), time.Now())
	entry, err := worlds.Create(t.Context(), catalog, worlds.CreateOptions{Seed: 1}, loader)
	check(t, err)
	buggy := &buggyStore{Store: catalog.Open(entry)}
	world, err := lockAndLoad(buggy, loader, invite, zerolog.Nop())
	check(t, err)
	defer func() { _ = buggy.Unlock() }()
	h := New(world, settings, testOptions(zerolog.Nop()))
	check(t, h.Boot(time.Now()))
	buggy.hook = func(flush func()) { bug(h, flush) }

	listener, err := net.Listen("tcp", "127.0.0.1:0")
	check(t, err)
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	done := make(chan error, 1)
	go func() { done <- runOn(ctx, h, listener) }()
	ada, err := client.Dial(ctx, "ws://"+listener.Addr().String()+"/ws", helloFor("Ada"))
	check(t, err)
	defer ada.Close()
	want[error](t, "the close", ada.Until(ctx, func() bool { return false }), protocol.StoppingUnsaved)
	want(t, "reported", strings.Contains(fmt.Sprint(<-done), "stopped by a bug"), true)

	loaded, err := loader.Load(buggy)
	check(t, err)
	saved := loaded.Document.Text()
	want(t, "Ada is saved", bytes.Contains(saved, []byte(`"Ada"`)), true)
	want(t, "the save is the last whole drain", bytes.Equal(saved, world.Encoder.Fork().Encode(h.View()).Text()), true)
}
