package persist

import (
	"cmp"
	"fmt"
	"slices"

	"driftlands/internal/base/parallel"
	"driftlands/internal/table"
	"driftlands/internal/tide"
)

// A World is what a save is loaded into: the owner of the saved tables.
type World interface {
	Tables() *table.Set
	Saved() []table.SavedTable
	Extensions() []table.Extension
	Begin(seed uint64, clock tide.Clock, counters table.Counters)
	RaiseCounters(*table.Report)
}

// A Loader makes worlds from saves. It writes nothing.
type Loader[W World] struct {
	// Empty makes a world without rows. Each save gets its own, so that no row of a damaged save ends up in the result.
	Empty         func() W
	ConfigVersion int64
	Tide          tide.Settings
	Now           int64
	// Migrate accepts a save of an older config version, and raises it to ConfigVersion.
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

	From     string    // the path of the save
	Document *Document // the save as it was read, before reconciling
	Skipped  []Damage  // the newer saves that could not be used
}

// New makes a world that has never been played, by the same steps as a load.
func (l Loader[W]) New(header Header) *Loaded[W] {
	return l.reconcile(l.Empty(), envelope{Header: header, Tide: tide.NewClock(l.Now, l.Tide)})
}

// Decode loads one save. Any error but ErrVersion and errBadBuild means that the save is damaged.
func (l Loader[W]) Decode(doc *Document) (*Loaded[W], error) {
	if err := doc.checkVersions(l.ConfigVersion, l.Migrate); err != nil {
		return nil, err
	}
	env, err := doc.decodeEnvelope()
	if err != nil {
		return nil, err
	}
	world := l.Empty()
	if err := checkDeclared(world.Extensions()); err != nil {
		return nil, err
	}
	if err := doc.decodeTables(env, world.Saved()); err != nil {
		return nil, err
	}
	loaded := l.reconcile(world, env)
	doc.setSpecs(world.Tables().Specs())
	loaded.From = doc.Path
	loaded.Document = doc
	return loaded, nil
}

// reconcile brings a decoded world in line with the clock, the settings and the content.
// docs/reference/save-format.md lists these steps.
func (l Loader[W]) reconcile(world W, env envelope) *Loaded[W] {
	encoder := newEncoder(env.Header, env.Extensions)
	awaitEdits := startChecksums(env, world.Tables(), encoder)

	var report table.Report
	header := env.Header
	if header.ConfigVersion != l.ConfigVersion {
		report.Add(table.Upgraded, "configVersion", "", fmt.Sprintf("from %d to %d", header.ConfigVersion, l.ConfigVersion))
		header.ConfigVersion = l.ConfigVersion
	}
	world.Begin(env.WorldSeed, l.reconcileClock(env.Tide, &report), env.Counters)

	saved := world.Saved()
	slices.SortStableFunc(saved, func(a, b table.SavedTable) int { return cmp.Compare(a.Stage, b.Stage) })
	for _, s := range saved {
		s.Reconcile(&report)
	}
	world.RaiseCounters(&report)

	report = append(awaitEdits(), report...)
	encoder.header = header
	adoptExtensions(world.Extensions(), env.Extensions, encoder, &report)
	return &Loaded[W]{World: world, Header: header, Encoder: encoder, Report: report}
}

func (l Loader[W]) reconcileClock(saved tide.Clock, report *table.Report) tide.Clock {
	clock := saved.Advance(l.Now)
	if l.ResetClock {
		clock = clock.Reset(l.Now, l.Tide)
	}
	if behind := clock.LastKnownGoodT - l.Now; behind > 0 {
		report.Add(table.ClockBehind, table.TideCell, "", fmt.Sprintf(
			"this machine's clock is %d s behind the world's; the tide stands still until it catches up. "+
				"If the world's is the wrong one, use `driftlandsd world reset-clock`", behind))
	}
	clock = clock.WithSettings(l.Tide)
	if clock.EpochIndex != saved.EpochIndex {
		report.Add(table.NewEpoch, table.TideCell, "", fmt.Sprintf(
			"the tide starts anew with epoch %d, as it does when socketCount or cycleSecs changes", clock.EpochIndex))
	}
	return clock
}

// startChecksums looks for tables that were edited by hand. It hashes our own encoding of what was read,
// so the file's layout does not count. It uses the encoder on another goroutine until await returns.
func startChecksums(env envelope, tables *table.Set, encoder *Encoder) (await func() table.Report) {
	if len(env.Checksums) == 0 {
		return func() table.Report { return nil }
	}
	table.NewCell[tide.Clock](tables, table.TideCell).Put(env.Tide)
	table.NewCell[table.Counters](tables, table.CountersCell).Put(env.Counters)
	view := tables.Peek()
	var actual []table.Row
	wait := parallel.Go(func() { _, actual = encoder.encode(view) })
	return func() (edits table.Report) {
		wait()
		for _, row := range actual {
			if stated, ok := env.Checksums[row.Key]; ok && `"`+stated+`"` != string(row.JSON) {
				edits.Add(table.Edited, row.Key, "", "its checksum does not match")
			}
		}
		return edits
	}
}
