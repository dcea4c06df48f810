package admin

import (
	"context"
	"strings"
	"testing"

	"driftlands/internal/game"
	"driftlands/internal/protocol"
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
	give := func(s *Service, ctx context.Context, _ Empty) (Empty, error) {
		return Empty{}, s.apply(ctx, game.Give{})
	}
	world := &countingWorld{}
	service := &Service{World: world}

	_, err := Command[Empty, Empty]{Spec{NeedsServer: true}, give}.Run(t.Context(), service, Empty{})
	if err == nil || !strings.Contains(err.Error(), "needs ChangesWorld") || world.applied != 0 {
		t.Errorf("without the declaration, it applied %d actions and returned %v", world.applied, err)
	}

	_, err = Command[Empty, Empty]{Spec{ChangesWorld: true}, give}.Run(t.Context(), service, Empty{})
	if err != nil || world.applied != 1 || world.saved != 1 {
		t.Errorf("with the declaration, it applied %d actions, saved %d times and returned %v",
			world.applied, world.saved, err)
	}
}
