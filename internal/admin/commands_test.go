package admin

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/folder"
	"driftlands/internal/worlds"
)

// countingWorld counts the actions that reach it, and its saves.
type countingWorld struct {
	World
	applied, saved int
}

func (w *countingWorld) Apply(context.Context, game.Action) (protocol.Result, error) {
	w.applied++
	return protocol.Result{OK: true}, nil
}

func (w *countingWorld) Save(context.Context) (int64, error) {
	w.saved++
	return 0, nil
}

func TestACommandChangesTheWorldOnlyIfItIsDeclaredTo(t *testing.T) {
	give := func(c *call, ctx context.Context, _ Empty) (Empty, error) {
		return Empty{}, c.apply(ctx, game.Give{})
	}
	world := &countingWorld{}
	service := &Service{World: world, Log: zerolog.Nop()}

	_, err := Command[Empty, Empty]{Spec{NeedsServer: true}, give}.Run(t.Context(), service, TheOperator, Empty{})
	if err == nil || !strings.Contains(err.Error(), "needs ChangesWorld") || world.applied != 0 {
		t.Errorf("without the declaration, it applied %d actions and returned %v", world.applied, err)
	}

	_, err = Command[Empty, Empty]{Spec{ChangesWorld: true}, give}.Run(t.Context(), service, TheOperator, Empty{})
	if err != nil || world.applied != 1 || world.saved != 1 {
		t.Errorf("with the declaration, it applied %d actions, saved %d times and returned %v",
			world.applied, world.saved, err)
	}
}

func TestACommandIsAuditedWithoutItsAuthorsHelp(t *testing.T) {
	silent := func(*call, context.Context, Empty) (Empty, error) { return Empty{}, nil }
	failing := func(*call, context.Context, Empty) (Empty, error) { return Empty{}, Refusal("no") }
	teach := Spec{Name: "teach", Route: "POST /teach"}
	for name, c := range map[string]struct {
		command   Command[Empty, Empty]
		isAudited bool
	}{
		"an action": {Command[Empty, Empty]{teach, silent}, true},
		"a refusal": {Command[Empty, Empty]{teach, failing}, false},
		"a GET":     {Command[Empty, Empty]{Spec{Route: "GET /recipes"}, silent}, false},
		"a query":   {Command[Empty, Empty]{Spec{Route: "POST /teach/preview", IsQuery: true}, silent}, false},
	} {
		t.Run(name, func(t *testing.T) {
			var log strings.Builder
			writer := activity.NewWriter(folder.New(disk.OS{}, t.TempDir()).Activity(), zerolog.Nop())
			service := &Service{Log: zerolog.New(&log), Activity: writer}
			_, _ = c.command.Run(t.Context(), service, Caller{Name: "Kim", Role: CoHost}, Empty{})
			if got := strings.Contains(log.String(), `"coHost":"Kim","command":"teach"`); got != c.isAudited {
				t.Errorf("the server's log is %q", log.String())
			}
			entries := entriesOf(t, writer)
			if got := len(entries) == 1 && entries[0].By == "Kim" && entries[0].Detail == "ran `teach`"; got != c.isAudited {
				t.Errorf("the activity log has %+v", entries)
			}
		})
	}
}

func TestACommandWithoutARouteIsAuditedToo(t *testing.T) {
	silent := func(*call, context.Context, Empty) (Empty, error) { return Empty{}, nil }
	m := &worlds.Maintenance{Store: folder.New(disk.OS{}, t.TempDir()), Warn: func(err error) { t.Error(err) }}
	if _, err := (Command[Empty, Empty]{Spec{Name: "tidy"}, silent}).RunOffline(t.Context(), m, "", Empty{}); err != nil {
		t.Fatal(err)
	}
	entries := entriesOf(t, activity.NewWriter(m.Store.Activity(), zerolog.Nop()))
	if len(entries) != 1 || entries[0].By != "operator" || entries[0].Detail != "ran `tidy`" {
		t.Errorf("the activity log has %+v", entries)
	}
}

func entriesOf(t *testing.T, writer *activity.Writer) []drain.Entry {
	t.Helper()
	flushErr := writer.Flush(t.Context())
	timeline, err := writer.Log.Timeline(t.Context(), nil)
	if err := errors.Join(flushErr, err); err != nil {
		t.Fatal(err)
	}
	entries, err := timeline.List(t.Context(), activity.Filter{}, 10)
	if err != nil {
		t.Fatal(err)
	}
	return entries
}
