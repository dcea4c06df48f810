// Package worlds finds, creates and opens worlds, and restores, migrates and
// copies them, wherever they are kept.
package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"driftlands/internal/persist"
	"driftlands/internal/store"
)

// ErrChoice marks a choice of world that fits none, or several.
var ErrChoice = errors.New("cannot tell which world")

// Find returns the world with the given folder name, id or name, or for "" the only one.
func Find(site store.Catalog, choice string) (store.Entry, error) {
	all, err := site.List()
	if err != nil {
		return store.Entry{}, err
	}
	var fitting []store.Entry
	for _, e := range all {
		if filepath.Base(e.Path) == choice {
			return e, nil
		}
		if choice == "" || choice == e.WorldID || choice == e.WorldName {
			fitting = append(fitting, e)
		}
	}
	switch {
	case len(fitting) == 1:
		return fitting[0], nil
	case len(fitting) > 1:
		return store.Entry{}, fmt.Errorf("%w: choose one of these with --world:%s", ErrChoice, describe(fitting))
	case len(all) == 0:
		err = fmt.Errorf("%s holds none. Check --data-dir or --store, or make one with `driftlandsd world create`", site)
	default:
		err = fmt.Errorf("none in %s is called %q. Choose one of these with --world:%s", site, choice, describe(all))
	}
	return store.Entry{}, WithStrayAdvice(fmt.Errorf("%w: %w", ErrChoice, err), site)
}

// describe lists worlds, one to a line.
func describe(entries []store.Entry) string {
	const most = 20
	var lines strings.Builder
	for _, e := range entries[:min(len(entries), most)] {
		fmt.Fprintf(&lines, "\n  %s", e)
	}
	if len(entries) > most {
		fmt.Fprintf(&lines, "\n  and %d more", len(entries)-most)
	}
	return lines.String()
}

// StrayAdvice says where a misplaced world is and where it belongs, or is "".
func StrayAdvice(site store.Catalog) string {
	if data, isFolder := site.(store.DataDir); isFolder {
		return data.StrayAdvice()
	}
	return ""
}

// WithStrayAdvice adds any StrayAdvice to an error about a world that is missing.
func WithStrayAdvice(problem error, site store.Catalog) error {
	if advice := StrayAdvice(site); advice != "" {
		return fmt.Errorf("%w\nNote that %s", problem, advice)
	}
	return problem
}

// A CreateOptions is a world to be made. With no Name it gets a free one.
type CreateOptions struct {
	Name string
	Seed uint64
	// IfMissing makes nothing if there is a world of that Name or, without one, any world at all.
	IfMissing bool
}

func (p CreateOptions) isMet(existing []store.Entry) bool {
	return p.IfMissing && slices.ContainsFunc(existing, func(e store.Entry) bool { return p.Name == "" || p.Name == e.WorldName })
}

// Create returns the zero Entry if it made no world.
func Create(ctx context.Context, site store.Catalog, plan CreateOptions, loader Loader) (store.Entry, error) {
	existing, err := site.List()
	if err != nil || plan.isMet(existing) {
		return store.Entry{}, err
	}
	if plan.IfMissing && len(existing) == 0 {
		if advice := StrayAdvice(site); advice != "" {
			return store.Entry{}, fmt.Errorf("%w: %s. For a new world instead, run `driftlandsd world create`", ErrChoice, advice)
		}
	}
	entry, err := site.Add(ctx, func(existing []store.Entry) (*store.NewWorld, error) {
		if plan.isMet(existing) {
			return nil, nil // two first starts must not make two worlds
		}
		n := &store.NewWorld{WorldID: uuid.NewString(), WorldName: cmp.Or(plan.Name, freeName(existing))}
		loaded := loader.New(persist.Header{ConfigVersion: loader.ConfigVersion, WorldID: persist.WorldID(n.WorldID), WorldName: n.WorldName, WorldSeed: plan.Seed})
		n.Save = loaded.Encoder.Encode(loaded.World.Tables().Commit().View)
		return n, nil
	})
	if err != nil {
		return store.Entry{}, fmt.Errorf("creating a world: %w", err)
	}
	return entry, nil
}

func freeName(existing []store.Entry) string {
	name := "home"
	for n := 2; slices.ContainsFunc(existing, func(e store.Entry) bool { return e.WorldName == name }); n++ {
		name = fmt.Sprintf("home-%d", n)
	}
	return name
}
