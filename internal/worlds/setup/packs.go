package setup

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/game/content"
	"driftlands/internal/pack"
	"driftlands/internal/worlds"
)

// A ListedPack is a pack that is in use.
type ListedPack struct {
	Prefix      content.ID                              `json:"prefix"`
	Name        content.Title                           `json:"name"`
	Version     content.Version                         `json:"version"`
	Author      content.Title                           `json:"author"`
	Description content.Description                     `json:"description"`
	Requires    map[content.ID]content.Version          `json:"requires"`
	Path        string                                  `json:"path"`
	BuiltIn     bool                                    `json:"builtIn,omitzero"`
	HasScripts  bool                                    `json:"hasScripts"`
	Settings    map[content.SettingName]content.Setting `json:"settings"`
	Values      map[string]any                          `json:"values"`
}

// ListPacks needs LoadContent first.
func (s Setup) ListPacks() (packs []ListedPack) {
	for _, p := range s.Game.Loaded {
		packs = append(packs, ListedPack{
			Prefix: p.Prefix, Name: p.Name, Version: p.Version, Author: p.Author, Description: p.Description,
			Requires: p.Requires, Path: p.Source.Path, BuiltIn: p.Source.BuiltIn, HasScripts: len(p.Source.Scripts) > 0,
			Settings: p.Settings, Values: p.Values,
		})
	}
	return packs
}

// A PackPlan is a checked plan to add, replace or remove a pack. Nothing is written until its Run.
type PackPlan struct {
	*config.PackSwap
	content.PackChange
	// Next is the setup as it will be, with its content loaded.
	Next Setup
	// Doubt is a sentence that says why the host may not want this, or "".
	Doubt string
}

// PlanAddPack checks the pack in a zip file or a folder, together with the installed packs of other prefixes.
// If a pack with the very same files is in place, the Change is Unchanged, and there is nothing to run.
func (s Setup) PlanAddPack(path string, now time.Time) (plan PackPlan, err error) {
	if err := s.beginPlan(&plan, now); err != nil {
		return plan, err
	}
	given, err := readOnePack(path)
	if err != nil {
		return plan, refusePlan(err)
	}
	prefix := given.Prefix()
	if plan.Next, err = s.withPacks(prefix, path); err != nil {
		return plan, refusePlan(err)
	}
	// The pack has been read again. What gets installed is what has been checked.
	i, found := pack.FindPrefix(plan.Next.Packs, prefix)
	if !found {
		return plan, refusePlan(fmt.Errorf("%s has changed while it was read; try again", display.Text(path)))
	}
	added := plan.Next.Packs[i]
	plan.PackChange = content.PackChange{Prefix: content.ID(prefix), Change: content.Added, Version: content.ManifestOf(added).Version}
	if i, found := pack.FindPrefix(s.Packs, prefix); found {
		plan.Change = content.Changed
		plan.OldVersion = content.ManifestOf(s.Packs[i]).Version
		plan.Doubt = doubtOfReplacing(plan.PackChange)
		if added.Equal(s.Packs[i]) && isReadable(s.Packs[i].Path) {
			plan.Change = content.Unchanged
			return plan, nil
		}
	}
	return plan, plan.Install(s.Collection, added)
}

func readOnePack(path string) (pack.Pack, error) {
	if _, err := os.Stat(path); err != nil {
		return pack.Pack{}, fmt.Errorf("reading %s: %w", display.Text(path), disk.Cause(err))
	}
	read, err := pack.Source{Named: []string{path}}.Read()
	if len(read.Packs) == 0 {
		return pack.Pack{}, err
	}
	return read.Packs[0], nil // loading the content reports its mistakes, together with all others
}

// isReadable is false for a pack with a fault that Equal cannot see, such as a file with an unknown name.
func isReadable(path string) bool {
	_, err := pack.Source{Named: []string{path}}.Read()
	return err == nil
}

func doubtOfReplacing(change content.PackChange) string {
	switch order := change.Version.Compare(change.OldVersion); {
	case order < 0:
		return fmt.Sprintf("The installed pack %s is newer: it has %s, and this one has %s.",
			change.Prefix, change.OldVersion.Describe(), change.Version.Describe())
	case order == 0:
		return fmt.Sprintf("The installed pack %s has %s too, but other files.", change.Prefix, change.OldVersion.Describe())
	}
	return ""
}

// PlanRemovePack checks the installed packs without the one that has this prefix. That one may be broken.
func (s Setup) PlanRemovePack(prefix string, now time.Time) (plan PackPlan, err error) {
	if err := s.beginPlan(&plan, now); err != nil {
		return plan, err
	}
	i, found := pack.FindPrefix(s.Packs, prefix)
	if !found && prefix == pack.HomesteadPrefix {
		return plan, refusePlan(errors.New("the pack homestead is built in; to turn it off, run `driftlandsd config set homestead false`"))
	}
	if !found {
		return plan, refusePlan(fmt.Errorf("no pack in %s has the prefix %.64q; `driftlandsd pack list` shows the prefixes",
			display.Text(s.PackSource().Dir), prefix))
	}
	if plan.Next, err = s.withPacks(prefix); err != nil {
		return plan, refusePlan(fmt.Errorf("without the pack %s, the server would not start:\n%w", display.Text(prefix), err))
	}
	plan.PackChange = content.PackChange{Prefix: content.ID(prefix), Change: content.Removed, OldVersion: content.ManifestOf(s.Packs[i]).Version}
	plan.Remove(s.Collection, prefix)
	return plan, nil
}

func (s *Setup) beginPlan(plan *PackPlan, now time.Time) (err error) {
	if plan.PackSwap, err = s.NewPackSwap(now); err != nil {
		return refusePlan(err)
	}
	if _, err := s.PackSource().Paths(); err != nil {
		return err
	}
	_ = s.ReadPacks() // withPacks finds the mistakes again, except those in the pack that is leaving
	return nil
}

func refusePlan(err error) error { return SettingsError{fmt.Errorf("%w\nNothing was changed", err)} }

// withPacks loads the content without the installed pack of this prefix, and with the packs at the added paths.
func (s Setup) withPacks(prefix string, added ...string) (Setup, error) {
	leaving, isInstalled := pack.FindPrefix(s.Packs, prefix)
	paths := []string{} // nil would stand for the packs folder
	for i, p := range s.Packs {
		if !isInstalled || i != leaving {
			paths = append(paths, p.Path)
		}
	}
	paths = append(paths, s.Failed...)
	others, _ := pack.Source{Named: paths}.Read()
	if i, found := pack.FindPrefix(others.Packs, prefix); found && isInstalled {
		return s, fmt.Errorf("%s and %s both have the prefix %.64q; move one of them out of that folder first",
			display.Text(s.Packs[leaving].Path), display.Text(others.Packs[i].Path), prefix)
	}
	s.Host.Pack = append(paths, added...)
	err := s.LoadContent()
	return s, err
}

// A LandChange is a docked land whose place another takes.
type LandChange struct {
	Socket int64  `json:"socket"`
	From   string `json:"from"` // the lands' names
	To     string `json:"to"`
}

// LandChanges loads the world as it would be after the plan, and compares its docked lands with those of the
// present forecast. It writes nothing.
func (p PackPlan) LandChanges(world *worlds.Maintenance, present []game.Forecast) (changes []LandChange, err error) {
	m := world.Another()
	defer m.Close()
	m.Loader = p.Next.Loader()
	loaded, err := m.Load(true)
	if err != nil {
		return nil, fmt.Errorf("the world would not load after this change: %w\nNothing was changed", err)
	}
	for _, next := range (&worlds.OfflineWorld{Maintenance: m, Loaded: loaded}).Forecast() {
		i := slices.IndexFunc(present, func(f game.Forecast) bool { return f.Docking == next.Docking })
		if next.Docked && i >= 0 && p.Next.Game.Resolve(present[i].TemplateID) != next.TemplateID {
			changes = append(changes, LandChange{Socket: next.Socket, From: present[i].Name, To: next.Name})
		}
	}
	slices.SortFunc(changes, func(a, b LandChange) int { return cmp.Compare(a.Socket, b.Socket) })
	return changes, nil
}

// DescribeLandChanges returns lines for the host, or "".
func DescribeLandChanges(changes []LandChange) string {
	if len(changes) == 0 {
		return ""
	}
	var lines strings.Builder
	for _, c := range changes {
		fmt.Fprintf(&lines, "At pier %d, %s takes the place of %s.\n", c.Socket+1, display.Text(c.To), display.Text(c.From))
	}
	return lines.String() + "Players there wash ashore with their bags.\n"
}
