// Package store is the contract between a world and the place where it is kept,
// and the folders that fulfil it. store/postgres is the other such place.
package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"driftlands/internal/access"
	"driftlands/internal/history"
	"driftlands/internal/persist"
)

var (
	// ErrUnavailable marks a store that does not answer for now.
	ErrUnavailable = errors.New("the database is away")
	// ErrBehind is a store's problem until the next flush, which writes everything.
	ErrBehind = errors.New("something that had been saved is gone")
)

// A Catalog holds any number of worlds.
type Catalog interface {
	fmt.Stringer
	List() ([]Entry, error)
	// Open touches nothing yet.
	Open(Entry) Store
	// Add calls choose while nobody else can add a world, and stores its choice
	// whole or not at all. For nil it returns the zero Entry.
	Add(ctx context.Context, choose func(existing []Entry) (*NewWorld, error)) (Entry, error)
}

// An Entry is one world of a site. Its id and name are "" if no save tells them.
type Entry struct {
	WorldID   string `json:"worldId"`
	WorldName string `json:"worldName"`
	Path      string `json:"path"`
}

func (e Entry) String() string {
	if e.WorldID == "" {
		return fmt.Sprintf("%q (a folder without a readable save)", filepath.Base(e.Path))
	}
	return fmt.Sprintf("%q (named %q)", filepath.Base(e.Path), e.WorldName)
}

// A NewWorld is a world on its way into a site. It may lack Access and History.
type NewWorld struct {
	WorldID, WorldName string
	Save, Access       []byte
	History            *history.History
}

// A Store is one world. Anyone may read it and add to its history. Every other
// write needs the lock, and is atomic and durable.
type Store interface {
	persist.Saves
	// Identify also works on most damaged and newer saves.
	Identify() (id, name string)
	// Overwrite makes text the live save, and leaves any backups alone.
	Overwrite(text []byte) error
	// SetAside keeps a damaged save or access list where nothing overwrites it.
	SetAside(path string, now time.Time) (newPath string, err error)
	// KeepBeforeMigrate does the same for the text of a save.
	KeepBeforeMigrate(text []byte, now time.Time) (path string, err error)

	Access() access.File
	History(context.Context, history.Role) (*history.History, error)

	// Lock fails with persist.ErrInUse while another process has the world.
	Lock() error
	// Unlock does nothing without the lock.
	Unlock() error
	// Problem says why the lock is in doubt, is persist.ErrLost once it is gone, and is otherwise nil.
	Problem() error

	// PublishEndpoint leaves the way to this process's admin API, for as long as it has the lock.
	PublishEndpoint(text []byte) error
	// Endpoint returns nil if the world is not being served. It has lapsed if the server
	// has lost its hold without letting go: it may be dead, or only cut off.
	Endpoint() (text []byte, lapsed bool, err error)
}
