package persist

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"driftlands/internal/disk"
	"driftlands/internal/jsonfile"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// ErrNoValidSave marks a world that has nothing to be loaded from.
var ErrNoValidSave = errors.New("there is no whole save")

// A World is the owners of the saved tables.
type World interface {
	Tables() *table.Set
	Saved() []table.SavedTable
	Extensions() []table.Extension
	Begin(seed uint64, clock tide.Clock, counters table.Counters)
	RaiseCounters(*table.Report)
}

// A Loader makes worlds from saves.
type Loader[W World] struct {
	// Empty makes a world without rows. Each file gets its own, so that nothing
	// of a damaged one is left in the result.
	Empty         func() W
	ConfigVersion int64
	Tide          tide.Settings
	Now           int64
	// Migrate lets a save of an older config version through the gate, and raises it.
	Migrate bool
	// ResetClock starts a new epoch at Now, even if that is before the save's time.
	ResetClock bool
}

// Loaded is a reconciled world, whose first Commit is still to be made.
type Loaded[W World] struct {
	World   W
	Header  Header
	Encoder *Encoder
	Report  table.Report
	From    string   // the path of the file
	Text    []byte   // what it holds
	Skipped []Damage // the files that would have come before it
}

// Damage is why a file could not be used.
type Damage struct {
	Path    string
	Missing bool
	Problem error
}

// Load picks the newest whole save, and loads it. It writes nothing.
func (l Loader[W]) Load(saves Saves) (*Loaded[W], error) {
	paths, err := saves.Candidates()
	if err != nil {
		return nil, disk.Explain(err)
	}
	var skipped []Damage
	if live := saves.Live(); !slices.Contains(paths, live) {
		skipped = []Damage{{live, true, fmt.Errorf("%s is missing", live)}}
	}
	for _, path := range paths {
		raw, err := saves.Read(path)
		if errors.Is(err, disk.ErrTooLarge) {
			return nil, fmt.Errorf("%w: %s is larger than the limit of %d MiB. Move it away to load a backup instead", ErrNoValidSave, path, MaxBytes>>20)
		} else if err != nil {
			return nil, fmt.Errorf("reading the save: %w", disk.Explain(err))
		}
		loaded, err := l.Decode(path, raw)
		if errors.Is(err, ErrVersion) || errors.Is(err, errBuild) {
			return nil, err
		} else if err == nil {
			loaded.Skipped = skipped
			return loaded, nil
		}
		skipped = append(skipped, Damage{Path: path, Problem: err})
	}
	var problems strings.Builder
	for _, damage := range skipped {
		fmt.Fprintf(&problems, "\n  %v", damage.Problem)
	}
	return nil, fmt.Errorf("%w in %s:%s\nMend what is wrong, or put a good copy in its place. Nothing was changed", ErrNoValidSave, saves, &problems)
}

// New makes a world that has never been played, by the steps of any other load.
func (l Loader[W]) New(header Header) *Loaded[W] {
	return l.reconcile(l.Empty(), document{Header: header, Tide: tide.NewClock(l.Now, l.Tide)}, 0)
}

// Decode loads the bytes of one save. Every error but ErrVersion and errBuild is damage.
func (l Loader[W]) Decode(path string, raw []byte) (*Loaded[W], error) {
	file, err := jsonfile.New(path, raw)
	if err != nil {
		return nil, err
	}
	if err := gate(file, l.ConfigVersion, l.Migrate); err != nil {
		return nil, err
	}
	var doc document
	if err := file.Decode(&doc); err != nil {
		return nil, err
	}
	world := l.Empty()
	if err := checkDeclared(world.Extensions()); err != nil {
		return nil, err
	}
	if err := cmp.Or(decodeTables(file, doc, world.Saved()), checkExtensions(file, doc)); err != nil {
		return nil, err
	}
	loaded := l.reconcile(world, doc, len(file.Text))
	loaded.From, loaded.Text = path, file.Text
	return loaded, nil
}

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

func decodeTables(file jsonfile.File, doc document, saved []table.SavedTable) error {
	var ids []string
	for _, owned := range saved {
		ids = append(ids, owned.Table.ID())
	}
	for _, id := range sortedKeys(doc.Tables) {
		if !slices.Contains(ids, id) {
			return file.Errorf([]string{"tables", id}, "unknown key; allowed here: %s", strings.Join(ids, ", "))
		}
	}
	for _, id := range sortedKeys(doc.Checksums) {
		if id != headerChecksum && !slices.Contains(ids, id) {
			return file.Errorf([]string{"checksums", id}, "unknown key; allowed here: %s, %s", headerChecksum, strings.Join(ids, ", "))
		}
	}
	for i, id := range ids {
		rows, ok := doc.Tables[id]
		if !ok {
			return file.Errorf([]string{"tables"}, "the key %q is missing", id)
		}
		if key, err := saved[i].Table.Load(rows); err != nil {
			return file.Locate(err, "tables", id, key)
		}
	}
	return nil
}

// reconcile is the steps of a load after the gate, on tables that are all decoded.
func (l Loader[W]) reconcile(world W, doc document, size int) *Loaded[W] {
	loaded := &Loaded[W]{World: world, Header: doc.Header, Encoder: newEncoder(doc.Header, doc.Extensions, size)}
	report := &loaded.Report
	edits := verifyChecksums(doc, world.Tables(), loaded.Encoder)

	if doc.ConfigVersion != l.ConfigVersion {
		report.Add(table.Upgraded, "configVersion", "", fmt.Sprintf("from %d to %d", doc.ConfigVersion, l.ConfigVersion))
		loaded.Header.ConfigVersion = l.ConfigVersion
	}

	clock := doc.Tide.Advance(l.Now)
	if l.ResetClock {
		clock = clock.Reset(l.Now, l.Tide)
	}
	if behind := clock.LastKnownGoodT - l.Now; behind > 0 {
		report.Add(table.ClockBehind, table.TideCell, "", fmt.Sprintf("this machine's clock is %d s behind the world's; the tide stands still until it catches up. If the world's is the wrong one, use `driftlandsd world reset-clock`", behind))
	}
	if clock = clock.Adopt(l.Tide); clock.EpochIndex != doc.Tide.EpochIndex {
		report.Add(table.NewEpoch, table.TideCell, "", fmt.Sprintf("the tide starts anew with epoch %d, as it does when socketCount or cycleSecs changes", clock.EpochIndex))
	}
	world.Begin(doc.WorldSeed, clock, doc.Counters)

	saved := world.Saved()
	slices.SortStableFunc(saved, func(a, b table.SavedTable) int { return cmp.Compare(a.Stage, b.Stage) })
	for _, owned := range saved {
		owned.Reconcile(report)
	}
	world.RaiseCounters(report)
	*report = append(<-edits, *report...)
	loaded.Encoder.header = loaded.Header
	adoptExtensions(world.Extensions(), doc.Extensions, loaded.Encoder, report)
	closeRegistry(saved)
	return loaded
}

// verifyChecksums hashes our own encoding of what was read, so layout does not count.
// It has the encoder, on another core, until it answers.
func verifyChecksums(doc document, tables *table.Set, encoder *Encoder) <-chan table.Report {
	answer := make(chan table.Report, 1)
	if len(doc.Checksums) == 0 {
		answer <- nil
		return answer
	}
	table.NewCell[tide.Clock](tables, table.TideCell).Put(doc.Tide)
	table.NewCell[table.Counters](tables, table.CountersCell).Put(doc.Counters)
	go func(view table.View) {
		var edits table.Report
		_, actual := encoder.encode(view, false)
		for _, row := range actual {
			if sum, ok := doc.Checksums[row.Key]; ok && `"`+sum+`"` != string(row.JSON) {
				edits.Add(table.Edited, row.Key, "", "its checksum does not match")
			}
		}
		answer <- edits
	}(tables.Peek())
	return answer
}

// closeRegistry guards the rule that only harvest diffs ever go stale.
func closeRegistry(saved []table.SavedTable) {
	var droppable []string
	for _, owned := range saved {
		if owned.Class == table.Droppable {
			droppable = append(droppable, owned.Table.ID())
		}
	}
	if !slices.Equal(droppable, []string{"harvestDiffs"}) {
		panic(fmt.Sprintf("the one droppable table must be harvestDiffs, not %q", droppable))
	}
}
