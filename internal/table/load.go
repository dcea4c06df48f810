package table

import (
	"fmt"
	"iter"
)

// A Class says whether a table's rows can become outdated, so that a load may drop them.
type Class int

// The classes.
const (
	Permanent Class = iota
	Droppable
)

// A Stage says when a table is reconciled during a load, relative to the other tables.
type Stage int

// The stages, in order.
const (
	UnionStage Stage = iota
	DroppableStage
	PermanentStage
	InventoryStage
	PlacementStage
)

// A SavedTable tells the loader how to load and reconcile one saved table.
type SavedTable struct {
	Table Loader
	Class Class
	Stage Stage
	// Reconcile brings the loaded rows in line with the content and the tide.
	// By then every table is decoded, and those of earlier stages are reconciled.
	Reconcile func(*Report)
}

// A Loader accepts rows from a save. Every Table is a Loader.
type Loader interface {
	ID() string
	Load(rows iter.Seq[Row]) (badKey string, err error)
}

// An Extension is optional, permanent state with a version of its own.
type Extension struct {
	Name    string
	Version int64
	// Adopt loads all the rows, which are in the current version, or fails and loads none. The owner must not use the
	// extension until Adopt has succeeded.
	Adopt func(rows []Row) error
	// Reconcile is optional, and runs after a successful Adopt. By then every table is reconciled.
	Reconcile func(*Report)
}

// Adopt adds the table of an extension to set, with these rows. No client sees the table.
// If a row cannot be read, Adopt adds nothing and returns a nil table.
func Adopt[K Key, V any](set *Set, spec Spec, rows []Row) (*Table[K, V], error) {
	decoded := make([]V, len(rows))
	for i, row := range rows {
		if err := decode(K(row.Key), row.JSON, &decoded[i]); err != nil {
			return nil, fmt.Errorf("row %.40q: %w", row.Key, err)
		}
	}
	spec.Saved = true
	spec.Audience = Nobody
	t := New[K, V](set, spec)
	for i, row := range rows {
		t.Put(K(row.Key), decoded[i])
	}
	return t, nil
}

// Counters are the last ids issued.
type Counters struct {
	GearInstanceID      int64 `json:"gearInstanceId" min:"0"`
	StructureInstanceID int64 `json:"structureInstanceId" min:"0"`
}

// A Kind classifies a Finding: what the load noticed, or what it did about it.
type Kind string

// The kinds of finding.
const (
	Dropped      Kind = "Dropped"      // the row is gone
	KeptOrphan   Kind = "KeptOrphan"   // the row stays, though what it refers to is missing
	Relocated    Kind = "Relocated"    // the player is now at the deposit point
	Repaired     Kind = "Repaired"     // a value was brought up to date
	Learned      Kind = "Learned"      // the row was added from the content
	Unrecognised Kind = "Unrecognised" // this build does not know it, and keeps it as it is
	Conflict     Kind = "Conflict"     // rows contradict each other, and all are kept
	Edited       Kind = "Edited"       // the checksum does not match
	ClockBehind  Kind = "ClockBehind"  // the tide waits for the machine's clock
	MissingPack  Kind = "MissingPack"  // rows name a content pack that is not loaded; they all stay
	Upgraded     Kind = "Upgraded"     // the data was converted from an older version
	Unreadable   Kind = "Unreadable"   // an extension is kept unchanged, because its rows cannot be read
	NewEpoch     Kind = "NewEpoch"     // the tide's settings changed
)

// A Finding is one thing that a load noticed.
type Finding struct {
	Kind   Kind   `json:"kind"`
	Table  string `json:"table"`
	Key    string `json:"key"`
	Detail string `json:"detail"`
}

// A Report is the findings of one load, in order.
type Report []Finding

// Add appends a finding.
func (r *Report) Add(kind Kind, table, key, detail string) {
	*r = append(*r, Finding{kind, table, key, detail})
}

// Tables returns the table name of each finding of the given kind.
func (r Report) Tables(kind Kind) (tables []string) {
	for _, f := range r {
		if f.Kind == kind {
			tables = append(tables, f.Table)
		}
	}
	return tables
}
