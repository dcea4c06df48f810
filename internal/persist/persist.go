// Package persist defines a save, and how one is loaded and flushed.
//
// A save is a [Document]. [Parse] is its one reader and [Document.AppendText] its one writer. A [Loader]
// turns a document into a world, an [Encoder] turns a view of a world into a document, and a [Flusher]
// hands those documents to a store.
//
// The package knows no table of the game, and keeps or drops no row: that is up to each table's owner.
package persist

import (
	"errors"
	"fmt"

	"driftlands/internal/table"
)

const (
	// FormatVersion is the one format that this build reads and writes.
	FormatVersion = 1
	// MaxBytes is the largest save that is read or written.
	MaxBytes = 256 << 20
)

var (
	// ErrInUse marks a world, or a data folder, that another process has locked.
	ErrInUse = errors.New("another process has the world")
	// ErrLost is the answer to every write of a process that has lost its lock.
	ErrLost = fmt.Errorf("%w: it took over while this one could not renew its lease", ErrInUse)
)

// Saves is what loading and flushing need of a store. A path in it is also how messages name a save.
type Saves interface {
	fmt.Stringer
	// Live returns the path of the save that a flush replaces.
	Live() string
	// Candidates lists the paths of the saves that may be loaded, newest first.
	Candidates() ([]string, error)
	// Read fails with disk.ErrTooLarge past MaxBytes. It does not fail for a damaged save.
	Read(path string) (*Document, error)
	// Flush replaces the live save, and keeps up to the given number of previous saves. After success the new
	// save survives a power cut. After a failure the live save is either the old one or the new one.
	Flush(save PendingSave, previousSaves int) (warning, err error)
}

// A RowID is a row's place in a save. Table is the Name of a [Table].
type RowID struct{ Table, Key string }

// Rows is the JSON of some rows. A nil value stands for a deleted row.
type Rows map[RowID][]byte

// A PendingSave is a view of the world that is about to be flushed.
type PendingSave struct {
	encoder *Encoder
	view    table.View
	touched map[RowID]bool // by the table's ID; nil if everything must be written
}

// Document encodes the save. It may run at the same time as Changes.
func (p PendingSave) Document() (*Document, error) {
	doc := p.encoder.Encode(p.view)
	if doc.Size() > MaxBytes {
		return nil, fmt.Errorf("the save would be larger than the limit of %d MiB", MaxBytes>>20)
	}
	return doc, nil
}

// NeedsFullWrite reports that there is no earlier flush for Changes to build on.
func (p PendingSave) NeedsFullWrite() bool { return p.touched == nil }

// Changes returns every row that was touched since the last flush that is known to have succeeded. That
// includes rows that are back to their old value, because a flush that seemed to fail may have been stored.
func (p PendingSave) Changes() Rows {
	changes := Rows{}
	for id := range p.touched {
		rows := p.view.Table(id.Table)
		row, _ := rows.Get(id.Key)
		changes[RowID{tableName(rows.Spec), id.Key}] = row.JSON
	}
	return changes
}
