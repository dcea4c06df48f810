// Package worlds is the data folder: it finds, creates and opens worlds, and
// restores, migrates and copies them.
package worlds

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/uuid"

	"driftlands/internal/disk"
	"driftlands/internal/persist"
)

var (
	// ErrChoice marks a choice of world that fits none, or several.
	ErrChoice = errors.New("cannot tell which world")
	// ErrInUse marks a world, or a data folder, that another process has.
	ErrInUse = errors.New("another process has the world")
)

// buildingName is a world until it is whole.
const buildingName = "new.tmp"

// A DataDir is a data folder.
type DataDir struct {
	FS   disk.FS
	Path string
}

// An Entry is one world's folder. Its id and name are "" if no save tells them.
type Entry struct {
	WorldID   string `json:"worldId"`
	WorldName string `json:"worldName"`
	Path      string `json:"path"`
}

func (e Entry) String() string {
	if e.WorldID == "" {
		return fmt.Sprintf("one without a readable save, which only its folder's name %q finds", filepath.Base(e.Path))
	}
	return fmt.Sprintf("%q (%s)", e.WorldName, filepath.Base(e.Path))
}

func (d DataDir) worldsDir() string { return filepath.Join(d.Path, "worlds") }

// List returns the worlds. Even an empty folder counts: it may be all that is
// left of one, and no new world is ever made in its place unasked.
func (d DataDir) List() ([]Entry, error) {
	found, err := d.FS.List(d.worldsDir())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("listing the worlds: %w", disk.Explain(err))
	}
	var entries []Entry
	for _, f := range found {
		if !f.IsDir || strings.HasSuffix(f.Name, ".tmp") {
			continue
		}
		path := filepath.Join(d.worldsDir(), f.Name)
		id, name := persist.Folder{FS: d.FS, Dir: path}.Identify()
		// File systems, sync tools and NAS boxes leave folders of their own.
		if foreign := f.Name == "lost+found" || strings.ContainsAny(f.Name[:1], ".@"); id != "" || !foreign {
			entries = append(entries, Entry{id, name, path})
		}
	}
	return entries, nil
}

// Find returns the world with the given folder name, id or name, or for "" the only one.
func (d DataDir) Find(choice string) (Entry, error) {
	all, err := d.List()
	if err != nil {
		return Entry{}, err
	}
	var fitting []Entry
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
	case len(all) == 0:
		return Entry{}, fmt.Errorf("%w: %s holds none. Check --data-dir, or make one with `driftlandsd world create`", ErrChoice, d.worldsDir())
	case len(fitting) == 0:
		return Entry{}, fmt.Errorf("%w: none in %s is called %q. There: %s", ErrChoice, d.worldsDir(), choice, describe(all))
	}
	return Entry{}, fmt.Errorf("%w: choose one of %s with --world", ErrChoice, describe(fitting))
}

func describe(entries []Entry) string {
	names := make([]string, len(entries))
	for i, e := range entries {
		names[i] = e.String()
	}
	return strings.Join(names, ", ")
}

// A Plan is a world to be made. With no Name it gets a free one.
type Plan struct {
	Name string
	Seed uint64
	// OnlyFirst makes nothing if the data folder has any world at all.
	OnlyFirst bool
}

// Create makes a world under a temporary name and renames it into place, so a
// crash leaves all of it or none. It returns the zero Entry if it made none.
func (d DataDir) Create(plan Plan, loader Loader) (Entry, error) {
	if existing, err := d.List(); err != nil || plan.OnlyFirst && len(existing) > 0 {
		return Entry{}, err
	}
	for _, dir := range []string{d.Path, d.worldsDir()} {
		if id, _ := (persist.Folder{FS: d.FS, Dir: dir}).Identify(); id != "" && plan.OnlyFirst {
			return Entry{}, fmt.Errorf("%w: %s holds a save, but a world belongs in a folder of its own, as DATA-DIR/worlds/NAME/save.json", ErrChoice, dir)
		}
	}
	entry, err := d.create(plan, loader)
	if err != nil {
		return Entry{}, fmt.Errorf("creating a world: %w", disk.Explain(err))
	}
	return entry, nil
}

func (d DataDir) create(plan Plan, loader Loader) (entry Entry, err error) {
	err = d.locked(func(existing []Entry) error {
		if plan.OnlyFirst && len(existing) > 0 {
			return nil // two first starts must not make two worlds
		}
		entry = Entry{WorldID: uuid.NewString(), WorldName: cmp.Or(plan.Name, freeName(existing))}
		entry.Path = filepath.Join(d.worldsDir(), entry.WorldID)
		loaded := loader.New(persist.Header{
			ConfigVersion: loader.ConfigVersion, WorldID: persist.WorldID(entry.WorldID), WorldName: entry.WorldName, WorldSeed: plan.Seed,
		})
		return d.build(entry.Path, func(building persist.Folder) error {
			return building.Overwrite(loaded.Encoder.Encode(loaded.World.Tables().Commit().View))
		})
	})
	return entry, err
}

// locked runs add while no other process can add a world.
func (d DataDir) locked(add func(existing []Entry) error) error {
	if err := disk.MkdirAll(d.FS, d.worldsDir()); err != nil {
		return err
	}
	lock, err := takeLock(d.FS, filepath.Join(d.Path, "create.lock"))
	if err != nil {
		return err
	}
	defer lock.Close()
	existing, err := d.List()
	if err != nil {
		return err
	}
	return add(existing)
}

// build gives a world's folder its name only once fill has made it whole.
func (d DataDir) build(path string, fill func(persist.Folder) error) error {
	building := persist.Folder{FS: d.FS, Dir: filepath.Join(d.worldsDir(), buildingName)}
	if err := d.FS.Remove(building.Dir); err != nil {
		return err
	}
	if err := d.FS.Mkdir(building.Dir); err != nil {
		return err
	}
	if err := fill(building); err != nil {
		return errors.Join(err, d.FS.Remove(building.Dir))
	}
	return disk.Publish(d.FS, building.Dir, path)
}

func freeName(existing []Entry) string {
	name := "home"
	for n := 2; slices.ContainsFunc(existing, func(e Entry) bool { return e.WorldName == name }); n++ {
		name = fmt.Sprintf("home-%d", n)
	}
	return name
}
