package persist

import (
	"errors"
	"fmt"

	"driftlands/internal/table"
)

var (
	// ErrInUse marks a world, or a data folder, that another process has.
	ErrInUse = errors.New("another process has the world")
	// ErrLost is the answer to every write of a process whose world has been taken over.
	ErrLost = fmt.Errorf("%w: it took over while this one could not renew its lease", ErrInUse)

	errTooLarge = fmt.Errorf("the save would be larger than the limit of %d MiB", MaxBytes>>20)
)

// Saves is what loading and flushing need of the place where a world is kept.
// A path in it is also how messages name a save.
type Saves interface {
	fmt.Stringer
	// Live returns the path of the save that a flush replaces.
	Live() string
	// Candidates lists the saves that may be loaded, newest first.
	Candidates() ([]string, error)
	// Read fails with disk.ErrTooLarge past MaxBytes.
	Read(path string) ([]byte, error)
	// Flush makes a draft the live save. After success that survives a power cut.
	// After a failure the live save is whole, and is this draft or an earlier one.
	Flush(draft PendingSave, backups int) (warning, err error)
}

// A PendingSave is a save that has yet to be encoded, whole or as its changes.
type PendingSave struct {
	encoder *Encoder
	view    table.View
	touched map[RowID]bool // since the last flush that is known to have succeeded; nil if there was none
}

// Text returns the whole save.
func (d PendingSave) Text() ([]byte, error) {
	text := d.encoder.Encode(d.view)
	if len(text) > MaxBytes {
		return nil, errTooLarge
	}
	return text, nil
}

// IsFirst reports that only Text will do, as there is nothing to tell changes from.
func (d PendingSave) IsFirst() bool { return d.touched == nil }

// Frame returns what Cut would. It hashes every table that has changed, and can run beside Changes.
func (d PendingSave) Frame() ([]byte, error) {
	text, _ := d.encoder.encode(d.view, false)
	size := len(text)
	for _, known := range d.encoder.sums {
		size += known.size
	}
	if size > MaxBytes {
		return nil, errTooLarge
	}
	frame, _, err := Cut(text)
	return frame, err
}

// Changes returns every row that was touched. That includes those that are as
// they were before: a flush that seemed to fail may have written them otherwise.
// A deleted row is nil.
func (d PendingSave) Changes() Rows {
	rows := Rows{}
	for id := range d.touched {
		from := d.view.Table(id.Table)
		if from.Version > 0 {
			id.Table = extensionPrefix + id.Table
		}
		row, _ := from.Get(id.Key)
		rows[id] = row.JSON
	}
	return rows
}
