// Package worlds finds, creates and opens worlds, and restores, migrates and
// copies them, wherever they are kept.
package worlds

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/persist"
	"driftlands/internal/store"
)

// ErrNoUniqueWorld marks a choice of world that matches no world, or several.
var ErrNoUniqueWorld = errors.New("cannot tell which world")

// Find returns the world with the given folder name, id or name, or for "" the only or the default one.
func Find(catalog store.Catalog, choice string) (store.Entry, error) {
	all, err := catalog.List()
	if err != nil {
		return store.Entry{}, err
	}
	var matches []store.Entry
	for _, e := range all {
		if filepath.Base(e.Path) == choice || choice == "" && len(all) > 1 && catalog.IsDefault(e) {
			return e, nil
		}
		if choice == "" || choice == e.WorldID || choice == e.WorldName {
			matches = append(matches, e)
		}
	}
	switch {
	case len(matches) == 1:
		return matches[0], nil
	case len(matches) > 1:
		return store.Entry{}, fmt.Errorf("%w: choose one of these with --world:%s", ErrNoUniqueWorld, describe(matches))
	case len(all) > 0:
		return store.Entry{}, fmt.Errorf("%w: no world in %s is called %q. Choose one of these with --world:%s",
			ErrNoUniqueWorld, catalog, choice, describe(all))
	}
	return store.Entry{}, fmt.Errorf(
		"%w: %s has no world. Check --data-dir or --store, or run `driftlandsd world create`",
		ErrNoUniqueWorld, catalog)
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

// CreateOptions describe a new world. Without a Name it gets an unused one.
type CreateOptions struct {
	Name string
	Seed uint64
	// IfMissing makes nothing if there is a world of that Name or, without one, any world at all.
	IfMissing bool
}

func (o CreateOptions) isSatisfied(existing []store.Entry) bool {
	matches := func(e store.Entry) bool { return o.Name == "" || o.Name == e.WorldName }
	return o.IfMissing && slices.ContainsFunc(existing, matches)
}

// RandomSeed returns a seed that JavaScript and jq do not round.
func RandomSeed() uint64 { return rand.Uint64N(jsonfile.MaxInteger) }

// Create returns the zero Entry if it made no world.
func Create(ctx context.Context, catalog store.Catalog, options CreateOptions, loader Loader) (store.Entry, error) {
	existing, err := catalog.List()
	if err != nil || options.isSatisfied(existing) {
		return store.Entry{}, err
	}
	if options.IfMissing && len(existing) == 0 {
		save := catalog.FindStraySave()
		// The save may be that of a world which another first start has made meanwhile.
		if listed, _ := catalog.List(); save != "" && len(listed) == 0 {
			return store.Entry{}, fmt.Errorf("%w: %s is a save, but a world belongs in a folder of its own in %s, "+
				"as NAME/save.json with the world's other files. Move it there, or check --data-dir. "+
				"For a new world instead, run `driftlandsd world create`", ErrNoUniqueWorld, save, catalog)
		}
	}
	entry, err := catalog.Add(ctx, func(existing []store.Entry) (*store.NewWorld, error) {
		if options.isSatisfied(existing) {
			return nil, nil // two first starts must not make two worlds
		}
		n := &store.NewWorld{WorldID: uuid.NewString(), WorldName: cmp.Or(options.Name, freeName(existing))}
		loaded := loader.New(persist.Header{
			ConfigVersion: loader.ConfigVersion,
			WorldID:       persist.WorldID(n.WorldID),
			WorldName:     n.WorldName,
			WorldSeed:     options.Seed,
		})
		n.Save = loaded.Encoder.Encode(loaded.World.Tables().Commit().View)
		return n, nil
	})
	if err != nil {
		return store.Entry{}, fmt.Errorf("creating a world: %w", err)
	}
	return entry, nil
}

func freeName(existing []store.Entry) string {
	return disk.UnusedName("home", "", func(name string) bool {
		return slices.ContainsFunc(existing, func(e store.Entry) bool { return e.WorldName == name })
	})
}
