package backup

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/parallel"
	"driftlands/internal/config"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
)

const (
	// maxRoundPause is the longest that failures make the pause between two rounds.
	maxRoundPause = 30 * time.Second
	// listInterval is how often an Uploader that is sending looks for another host, and prunes.
	listInterval = time.Minute
	// pruneBudget keeps a long prune from delaying the next round.
	pruneBudget = 3 * time.Second
	// MaxLastPlayers is how many names a manifest has.
	MaxLastPlayers = 8
)

// A World is the state that a round archives.
type World struct {
	View        table.View
	Drain       int64 // the drain that View is from
	Access      []byte
	LastPlayers []string
	// IsUnsaved is set while saves fail. View is then the newest confirmed state, and otherwise the one on disk.
	IsUnsaved bool
}

// Options are what an Uploader needs.
type Options struct {
	Place   Place
	Tracker *Tracker
	Monitor *Monitor // of the Uploader before this one, or nil
	Store   store.Store
	Encoder *persist.Encoder // for the Uploader alone
	// Loaded is the save as the run found it, before a load brought it in line with the tide.
	Loaded *persist.Document
	// IsPreviousSave is set if a newer save than Loaded was damaged.
	IsPreviousSave bool
	Settings       config.WorldSettings
	Omitted        []string
	Interval       time.Duration // from one round to the next
	Retention      history.Retention
	Version        string
	Log            zerolog.Logger
}

// An Uploader keeps the archives of a served world up to date. It works in rounds, on the goroutine of Run.
//
// A round takes the world as it is at that moment, so nothing queues up behind a slow place, and
// neither the loop nor the flusher ever waits for it. A full archive has a goroutine of its own,
// because it is large, and light archives must not wait for it.
type Uploader struct {
	Options
	monitor      runMonitor
	settingsHash func() string // of Settings; computed once, as packs with art can be large

	worldID, worldName string
	seen               World  // by the last round
	fingerprint        string // of seen; "" before the first round
	isBehind           bool   // the place lacks something that seen has
	lastSequence       int64  // of the last archive that this Uploader began
	archives           []Archive
	listedAt           time.Time // zero if the next round must list the place
	toPrune            []string

	full      fullWriter
	keepsFull bool // it is set for a command, which may not see all of the server's settings
}

// NewUploader does no I/O.
func NewUploader(options Options) *Uploader {
	options.Monitor = cmp.Or(options.Monitor, new(Monitor))
	return &Uploader{
		Options:      options,
		monitor:      runMonitor{Monitor: options.Monitor},
		settingsHash: sync.OnceValue(options.Settings.Hash),
	}
}

// Run makes a round at once, and then at every Interval. When stop is closed, it makes a last round and returns.
// The end of ctx interrupts it, unless it is waiting for a folder.
func (u *Uploader) Run(ctx context.Context, stop <-chan struct{}, world func() World) {
	defer u.full.running.Wait()
	u.monitor.change(func() { u.monitor.interrupted = ctx.Done() })
	pause := u.Interval
	for wasFailing := false; ; {
		began := time.Now()
		err := u.round(ctx, world)
		isFailing := err != nil && u.isBehind // a place that only refuses to delete still gets every archive
		if isFailing && wasFailing {
			pause = max(u.Interval, min(2*pause, maxRoundPause))
		} else if wasFailing {
			pause = u.Interval
			u.full.retryNow()
		}
		wasFailing = isFailing
		if err == nil && u.isFullDue() {
			u.startFull(ctx)
		} else if err == nil && !u.seen.IsUnsaved {
			u.monitor.change(func() { u.monitor.fullProblem = nil }) // a reload has taken back the need for it
		}
		select {
		case <-time.After(pause - time.Since(began)):
		case <-stop:
			if ctx.Err() != nil {
				return
			}
			if err := u.round(ctx, world); err != nil {
				u.Log.Error().Err(err).Msg("the last backup failed")
			}
			return
		}
	}
}

// SendOnce makes one round for a world that no server has. It refuses a restored or copied world that has not been
// served, because that may be only a trial, and must not supersede the real one.
func SendOnce(ctx context.Context, options Options, world World) error {
	u := NewUploader(options)
	if err := u.Tracker.load(ctx); err != nil {
		return err
	}
	if u.record().ServedFrom != u.Store.String() {
		return fmt.Errorf("this copy of the world has not been served with backups to %s", u.Place)
	}
	u.keepsFull = true
	defer u.full.running.Wait()
	return u.round(ctx, func() World { return world })
}

// round does what is due, and records the result for Health.
func (u *Uploader) round(ctx context.Context, world func() World) error {
	m := &u.monitor
	m.change(func() { m.roundBegan = cmp.Or(m.roundBegan, time.Now()) })
	err := parallel.CatchBug(func() error { return u.catchUp(ctx, world()) })
	if err != nil {
		u.listedAt = time.Time{}
	}
	m.change(func() {
		m.roundBegan = time.Time{}
		m.roundProblem = err
		if err != nil {
			m.health.Failures++
		}
	})
	return err
}

func (u *Uploader) catchUp(ctx context.Context, world World) error {
	if err := u.Tracker.load(ctx); err != nil {
		return err
	}
	u.Tracker.holdWrites(ctx, world.IsUnsaved)
	u.examine(ctx, world)
	// A manual archive has only what is on disk, and must not stay the newest while there is more.
	isOvertaken := world.IsUnsaved && u.Tracker.current.Load().Sequence > u.lastSequence
	u.setBehind(u.isBehind || isOvertaken)
	// Requests to a bucket cost money, so an empty server makes none. Looking at a folder is free.
	if _, isFolder := u.Place.(Folder); u.isBehind || u.listedAt.IsZero() || isFolder {
		if err := u.checkPlace(ctx); err != nil {
			return err
		}
	}
	if u.isBehind {
		if err := u.send(ctx); err != nil {
			_ = u.prune(ctx) // the place may be full, and then this helps
			return err
		}
	}
	if u.record().ServedFrom != u.Store.String() {
		u.setRecord(ctx, func(r *placeRecord) { r.ServedFrom = u.Store.String() })
	}
	return u.prune(ctx)
}

func (u *Uploader) record() placeRecord { return u.Tracker.current.Load().Places[u.Place.String()] }

// setRecord ignores a failure to write the file. The next start then sends an archive that was not needed.
func (u *Uploader) setRecord(ctx context.Context, change func(*placeRecord)) {
	_, _ = u.Tracker.update(ctx, func(s *state) { s.setPlace(u.Place.String(), change) })
}

// setBehind records whether the place lacks something that the last round saw.
func (u *Uploader) setBehind(isBehind bool) {
	u.isBehind = isBehind
	m := &u.monitor
	m.change(func() {
		switch {
		case isBehind:
			m.unsentSince = cmp.Or(m.unsentSince, time.Now())
		case m.lastPlayDrain <= u.seen.Drain:
			m.unsentSince = time.Time{}
		case m.unsentSince.Before(m.roundBegan):
			m.unsentSince = m.roundBegan // the play that is still unsent came after the round took the world
		}
	})
}

func fingerprintOf(save *persist.Document, accessList []byte) string {
	return fmt.Sprintf("%x", sha256.Sum256(slices.Concat(save.Fingerprint(), accessList)))
}

// examine decides whether the world has changed in a way that is worth an archive. A change by the tide alone
// is not, because a restore at a later time makes the same change.
func (u *Uploader) examine(ctx context.Context, world World) {
	if u.Loaded != nil { // the first round
		u.worldID = u.Loaded.WorldID
		u.worldName = u.Loaded.WorldName
		u.fingerprint = fingerprintOf(u.Loaded, world.Access)
		u.protectNewerArchive(ctx)
		u.Loaded = nil // it may be large
		u.lastSequence = u.Tracker.current.Load().Sequence
		u.seen.Access = world.Access
		u.setBehind(u.record().Fingerprint != u.fingerprint || u.lacksFull())
	} else if world.Drain == u.seen.Drain && bytes.Equal(world.Access, u.seen.Access) {
		return
	}
	wasPlayed := u.monitor.hasPlayAfter(u.seen.Drain) || !bytes.Equal(world.Access, u.seen.Access)
	before := u.fingerprint
	u.fingerprint = fingerprintOf(u.Encoder.Encode(world.View), world.Access)
	u.seen = world
	switch {
	case u.fingerprint == before || u.isBehind:
	case wasPlayed:
		u.setBehind(true)
	default:
		u.setRecord(ctx, func(r *placeRecord) { r.Fingerprint = u.fingerprint })
	}
}

// protectNewerArchive is for a start from a save that is older than the last archive, which may be the only copy of
// the newest play. The backups then count as diverged, so that archive is kept and the operator is asked to choose.
func (u *Uploader) protectNewerArchive(ctx context.Context) {
	record := u.record()
	last, exists := ParseName(record.Last)
	if !exists || record.Fingerprint == u.fingerprint {
		return
	}
	clockT := u.Loaded.ClockT()
	if clockT < record.ClockT || u.IsPreviousSave && clockT <= last.CreatedT {
		u.Tracker.forkBefore(ctx, last)
	}
}

// checkPlace makes sure that the place still has this world's archives, so that none is
// written into the empty mount point of a missing disk. From time to time it lists them all.
func (u *Uploader) checkPlace(ctx context.Context) error {
	record := u.record() // before the listing, because a full archive may land at any time
	if record.Full != "" && !u.listedAt.IsZero() && time.Since(u.listedAt) < listInterval {
		if size, err := u.Place.Size(ctx, record.Full); err == nil && size == record.FullBytes {
			return nil
		}
	}
	files, err := u.Place.List(ctx, u.worldID)
	if err != nil {
		return err
	}
	u.archives = archivesAmong(files)
	if len(u.archives) == 0 && record.Last != "" {
		return fmt.Errorf("%s had this world's archives and now has none, so its disk may not be mounted. "+
			"Mount it, or start the backups anew with `driftlandsd backup create`", u.Place)
	}
	u.listedAt = time.Now()

	hasLast := slices.ContainsFunc(files, func(f File) bool { return f.Name == record.Last && f.Bytes > 0 })
	hasFull := slices.Contains(files, File{record.Full, record.FullBytes})
	if !hasLast || !hasFull {
		u.setBehind(true)
	}
	if record.Full != "" && !hasFull {
		record.Full = ""
		u.setRecord(ctx, func(r *placeRecord) { r.Full = "" })
	}
	s := *u.Tracker.current.Load()
	u.toPrune = prunable(files, s, record, u.Retention)
	last, _ := ParseName(record.Last)
	m := &u.monitor
	m.change(func() {
		m.health.LastSentT = last.CreatedT
		m.foreign = slices.DeleteFunc(slices.Clone(u.archives), func(a Archive) bool { return !s.lacks(a) })
	})
	return nil
}

// prune deletes what the last listing found expired. It leaves the rest to the next round when its time is up.
func (u *Uploader) prune(ctx context.Context) error {
	for began := time.Now(); len(u.toPrune) > 0 && time.Since(began) < pruneBudget; u.toPrune = u.toPrune[1:] {
		if err := u.Place.Remove(ctx, u.toPrune[0]); err != nil {
			return fmt.Errorf("old archives cannot be deleted: %w", err)
		}
	}
	return nil
}
