// Package store has the interfaces between a world and the place where it is kept.
// The packages folder and postgres implement them.
package store

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"time"

	"driftlands/internal/persist"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
)

var (
	// ErrUnavailable marks a failure that may end by itself, such as a database that is restarting.
	ErrUnavailable = errors.New("the database is unavailable")
	// ErrBehind means that the store has lost a write. The next flush fixes that, by writing everything.
	ErrBehind = errors.New("the store has lost data that was already saved")
)

// A Catalog holds any number of worlds. It is a data folder or a database.
type Catalog interface {
	fmt.Stringer
	List() ([]Entry, error)
	// Open does no I/O.
	Open(Entry) Store
	// Add calls choose while nobody else can add a world, and stores the world that it returns,
	// completely or not at all. If choose returns nil, Add returns the zero Entry.
	Add(ctx context.Context, choose func(existing []Entry) (*NewWorld, error)) (Entry, error)
	// IsDefault reports whether the world is the one that is meant when there are several, and none is chosen.
	IsDefault(Entry) bool
	// FindStraySave returns the path of a save in a catalog that lists no world, or "" if there is none.
	FindStraySave() string
}

// An Entry is one world in a catalog. Its id and name are "" if no save can be read.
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

// A NewWorld is a world to be added to a catalog.
type NewWorld struct {
	WorldID, WorldName string
	Save               *persist.Document
	Access             []byte           // nil for none
	BackupState        []byte           // nil for none
	History            *history.History // nil for none
	Activity           *activity.Source // nil for none
}

// A Store is where one world is kept. Any process may read it and add to its history and its activity log.
// Every other write needs the lock, and is atomic and durable.
type Store interface {
	persist.Saves
	Editor
	Locker
	EndpointStore
	// Identify also works on most damaged and newer saves.
	Identify() (id, name string)
	Access() File
	// BackupState is the file that says where the world stands among its backups.
	BackupState() File
	Activity() activity.Log
	History(context.Context, history.Role) (*history.History, error)
}

// A File is one of a world's small files.
type File = access.File

// BackupStateName is the name of Store.BackupState among a world's files.
const BackupStateName = "backup.json"

// An Editor changes a world's saves outside of play, as a restore or a migration does.
type Editor interface {
	// Overwrite replaces the live save, and leaves any previous saves alone.
	Overwrite(*persist.Document) error
	// Rename is Overwrite for a save with another name, under which the world is then listed.
	Rename(*persist.Document) error
	// Delete removes the world and its history, completely or not at all.
	Delete() error
	// SetAside keeps a damaged save or access list where nothing overwrites it.
	SetAside(path string, now time.Time) (newPath string, err error)
	// KeepBeforeMigrate keeps a copy of a save where nothing overwrites it.
	KeepBeforeMigrate(save *persist.Document, now time.Time) (path string, err error)
}

// A Locker lets one process at a time change a world.
type Locker interface {
	// Lock fails with persist.ErrInUse while another process has the world.
	Lock() error
	// Unlock does nothing without the lock.
	Unlock() error
	// Check looks for what others have done to the store in spite of the lock, and repairs what it can.
	// It returns a sentence for each new thing that the operator should know. Call it regularly.
	Check() (notices []string, err error)
	// Problem does no I/O. It is persist.ErrLost once the lock is gone, another error while
	// the lock is in doubt or the store is behind, and otherwise nil.
	Problem() error
}

// An EndpointStore tells commands how to reach the admin API of the process that has the lock.
type EndpointStore interface {
	// PublishEndpoint keeps text until the lock is released.
	PublishEndpoint(text []byte) error
	// Endpoint returns nil if the world is not being served. If leaseExpired is set, the server has stopped
	// renewing its lease without releasing it: it may be dead, or only cut off from the database.
	Endpoint() (text []byte, leaseExpired bool, err error)
}
