package backup

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"sync/atomic"
	"time"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/base/parallel"
	"driftlands/internal/config"
	"driftlands/internal/store"
)

const (
	stateFormatVersion = 1
	// stateWriteTimeout keeps a frozen disk from holding up the archives.
	stateWriteTimeout = 2 * time.Second
)

// A state is the contents of backup.json, which is stored beside the save. It is not part of the save,
// because restoring a snapshot must not take it back: that restore continues the line of archives.
type state struct {
	FormatVersion int64 `json:"backupStateVersion" min:"1" max:"1"`
	// Lineage is that of the last archive that was begun or restored.
	Lineage
	// Own are the archives that this installation wrote, and may prune. The branch alone would not tell,
	// because a data folder can be copied while its server goes on writing to the branch.
	Own         Tips     `json:"own,omitzero" min:"1" max:"999999999999999"`
	LastPlayers []string `json:"lastPlayers,omitzero"`
	// RestoredFrom is the name of the archive that the last `backup restore` used.
	RestoredFrom string                 `json:"restoredFrom,omitzero"`
	Places       map[string]placeRecord `json:"places,omitzero"`
	// Damaged has the size of each archive that a restore has skipped. Nobody has decided against such an
	// archive, so it counts again if its size changes, as when a slow copy has finished.
	Damaged map[string]int64 `json:"damaged,omitzero"`
}

// lacks reports whether an archive may hold play that the world does not have, and that nobody has decided against.
func (s state) lacks(a Archive) bool {
	bytes, wasDamaged := s.Damaged[a.String()]
	return !s.Supersedes(a.Name) && (!wasDamaged || bytes != a.Bytes)
}

// A placeRecord is what the server has written to one place.
type placeRecord struct {
	Last        string `json:"last,omitzero"`        // the name of the last archive
	Fingerprint string `json:"fingerprint,omitzero"` // of the world in it, or of that world after a change of the tide
	ClockT      int64  `json:"clockT,omitzero"`      // the time in that world
	Full        string `json:"full,omitzero"`        // the name of the last full archive
	FullBytes   int64  `json:"fullBytes,omitzero"`   // its size
	Settings    string `json:"settings,omitzero"`    // the hash of the settings and packs in it
	ServedFrom  string `json:"servedFrom,omitzero"`  // where the world was stored when a server last used this place
	WasRestored bool   `json:"wasRestored,omitzero"` // a snapshot has been restored since
}

func (s *state) setPlace(place string, change func(*placeRecord)) {
	record := s.Places[place]
	change(&record)
	places := map[string]placeRecord{}
	maps.Copy(places, s.Places)
	places[place] = record
	s.Places = places
}

// A Tracker keeps a world's backup.json, and gives each new archive its lineage. The first archive begins a new branch.
// Any goroutine but the loop's may use a Tracker. Only the holder of the world's lock may have it write.
type Tracker struct {
	file    store.File
	current atomic.Pointer[state] // nil until the file has been read; never changed in place

	// busy is held during I/O, and guards the fields below. It cannot be locked once a context has ended, so a run
	// that is over cannot number an archive after its successor's.
	busy     parallel.Mutex
	hasBegun bool           // the current branch is this Tracker's own
	isHeld   bool           // see holdWrites
	isStale  bool           // the file lacks a change
	writing  parallel.Mutex // held until a write returns, however late
}

// NewTracker does no I/O.
func NewTracker(file store.File) *Tracker {
	return &Tracker{file: file, busy: parallel.NewMutex(), writing: parallel.NewMutex()}
}

// Preload reads the file before anyone plays, so that the backups need nothing from a disk that fails later.
func (t *Tracker) Preload(ctx context.Context) {
	_ = t.load(ctx) // the first round tries again, and reports the error
}

// NoteRestore makes the next archive a full one that begins a new branch.
func (t *Tracker) NoteRestore(ctx context.Context) {
	if t.load(ctx) != nil || t.current.Load().Branch == "" {
		return // the next round reports the error, and a world without backups needs no file
	}
	_, _ = t.update(ctx, func(s *state) { // Next writes the file again
		t.hasBegun = false
		for place := range s.Places {
			s.setPlace(place, func(r *placeRecord) {
				r.WasRestored = true
				r.ClockT = 0
			})
		}
	})
}

// holdWrites keeps changes out of the file while archives hold play that the save lacks. If the process
// ends meanwhile, the next start does not know those archives as its own, so it keeps and reports them.
func (t *Tracker) holdWrites(ctx context.Context, isHeld bool) {
	if !t.busy.Lock(ctx) {
		return
	}
	defer t.busy.Unlock()
	t.isHeld = isHeld
	if t.isStale {
		_ = t.write() // the next round tries again
	}
}

// load reads the file the first time.
func (t *Tracker) load(ctx context.Context) error {
	if !t.busy.Lock(ctx) {
		return ctx.Err()
	}
	defer t.busy.Unlock()
	if t.current.Load() == nil {
		s, err := readState(t.file)
		if err != nil {
			return err
		}
		t.current.Store(&s)
	}
	return nil
}

// readState takes a damaged file for a missing one. The earlier archives then count as another
// host's, so none is pruned, and the operator is asked to choose.
func readState(file store.File) (state, error) {
	empty := state{FormatVersion: stateFormatVersion}
	raw, err := file.Read()
	if errors.Is(err, fs.ErrNotExist) {
		return empty, nil
	} else if err != nil {
		return empty, disk.Explain(err)
	}
	var s state
	if json.Unmarshal(raw, &s) == nil && s.FormatVersion > stateFormatVersion {
		return empty, fmt.Errorf("%s has backupStateVersion %d and this server has %d; run the newer driftlandsd that wrote it",
			file, s.FormatVersion, stateFormatVersion)
	}
	if jsonfile.Decode(raw, &s) == nil {
		return s, nil
	}
	return empty, nil
}

// ErrNotRecorded means that a change to backup.json holds only until the process ends.
var ErrNotRecorded = errors.New("the position of the backups could not be recorded")

// update changes the state, which must be loaded, and writes it. After ErrNotRecorded the result is still valid.
func (t *Tracker) update(ctx context.Context, change func(*state)) (state, error) {
	if !t.busy.Lock(ctx) {
		return state{}, ctx.Err()
	}
	defer t.busy.Unlock()
	s := *t.current.Load()
	change(&s)
	t.current.Store(&s)
	if err := t.write(); err != nil {
		return s, fmt.Errorf("%w: %w", ErrNotRecorded, disk.Explain(err))
	}
	return s, nil
}

var errUnsaved = errors.New("the world is not being saved")

// write needs the lock.
func (t *Tracker) write() error {
	t.isStale = true
	if t.isHeld {
		return errUnsaved
	}
	if t.writing.IsLocked() {
		return parallel.ErrNoAnswer
	}
	ctx, cancel := context.WithTimeout(context.Background(), stateWriteTimeout)
	defer cancel()
	text := jsonfile.EncodeIndented(*t.current.Load())
	err := t.writing.Do(ctx, func() error { return t.file.Write(text) })
	t.isStale = err != nil
	return err
}

// A Request asks for the lineage of a new archive.
type Request struct {
	// After is the highest sequence number in the place.
	After int64 `json:"after,omitzero" min:"0" max:"999999999999998"`
	// Reject is for the operator's choice to go on with this world, and not with those archives.
	Reject Tips `json:"reject,omitzero" min:"1" max:"999999999999998"`
}

// A Position is the part of a manifest that a Tracker decides.
type Position struct {
	Lineage
	LastPlayers []string `json:"lastPlayers"`
}

// A Ticket is what `backup create` needs from the holder of the world's lock to write an archive.
// The command does the writing itself, because it may reach places, and have keys, that a server does not.
type Ticket struct {
	Position
	Settings config.WorldSettings `json:"settings"`
	Omitted  []string             `json:"omitted"`
}

// Next returns the position of a new archive. It records the position before the archive is written, so that
// after a crash the archive is known as this world's own. With ErrNotRecorded, the position can still be used.
// Without lastPlayers, those of the previous archive stay.
func (t *Tracker) Next(ctx context.Context, request Request, lastPlayers []string) (Position, error) {
	if err := t.load(ctx); err != nil {
		return Position{}, err
	}
	s, err := t.update(ctx, func(s *state) {
		if !t.hasBegun {
			t.hasBegun = true
			s.Lineage = s.branchOff()
		}
		s.Lineage = s.reject(request.Reject)
		s.Sequence = max(s.tips().highest(), request.After) + 1
		known := s.tips()
		s.Own = s.Own.with(s.ownTip())
		maps.DeleteFunc(s.Own, func(branch Branch, _ int64) bool { return known[branch] == 0 })
		if len(lastPlayers) > 0 {
			s.LastPlayers = lastPlayers
		}
	})
	return Position{s.Lineage, s.LastPlayers}, err
}

// forkBefore begins a new branch that does not descend from an archive, so that the archive counts as another host's.
func (t *Tracker) forkBefore(ctx context.Context, n Name) {
	_, _ = t.update(ctx, func(s *state) { // Next writes the file again
		t.hasBegun = true
		s.Lineage = s.branchOff()
		delete(s.Ancestors, n.Branch)
		if n.Sequence > 1 {
			s.Ancestors[n.Branch] = n.Sequence - 1
		}
	})
}

// A Summary is what backup.json says of a world.
type Summary struct {
	Lineage
	RestoredFrom string
	// SettingsHashes has WorldSettings.Hash of the server's last full archive in each place.
	SettingsHashes []string
}

// ReadSummary reads a world's backup.json. It needs no lock.
func ReadSummary(file store.File) (Summary, error) {
	s, err := readState(file)
	summary := Summary{Lineage: s.Lineage, RestoredFrom: s.RestoredFrom}
	for _, record := range s.Places {
		if record.Settings != "" {
			summary.SettingsHashes = append(summary.SettingsHashes, record.Settings)
		}
	}
	return summary, err
}

// An Origin is the place that an archive is restored from. It is empty if the operator named one file.
type Origin struct {
	Place string
	// Archives are the world's other archives there, which the operator has passed over. Damaged are those that were skipped.
	Archives, Damaged []Archive
}

// StateAfterRestore returns the backup.json of a world that is restored from an archive. The operator has thereby
// chosen that archive over the others in its place, and over the world that it replaces. replaced is that
// world's backup.json, or nil.
func StateAfterRestore(replaced store.File, restored Manifest, origin Origin) ([]byte, error) {
	s := state{FormatVersion: stateFormatVersion}
	if replaced != nil {
		var err error
		if s, err = readState(replaced); err != nil {
			return nil, err
		}
	}
	s.Lineage = restored.reject(s.tips().with(TipsOf(origin.Archives)))
	s.LastPlayers = restored.LastPlayers
	s.RestoredFrom = restored.Name().String()
	for place, record := range s.Places {
		s.Places[place] = placeRecord{Last: record.Last} // so the next archive there is a full one
	}
	if origin.Place != "" { // so that it is noticed if the place is empty later
		s.setPlace(origin.Place, func(r *placeRecord) { r.Last = s.RestoredFrom })
	}
	for _, a := range origin.Damaged {
		if s.Damaged == nil {
			s.Damaged = map[string]int64{}
		}
		s.Damaged[a.String()] = a.Bytes
	}
	return jsonfile.EncodeIndented(s), nil
}

// StateOfCopy returns the backup.json for a copy of a world, or nil if the world has no backups.
// The copy continues the line of archives, but is another installation, and prunes none of them.
func StateOfCopy(original store.File) ([]byte, error) {
	s, err := readState(original)
	if err != nil || s.Branch == "" {
		return nil, err
	}
	return jsonfile.EncodeIndented(state{FormatVersion: s.FormatVersion, Lineage: s.Lineage, LastPlayers: s.LastPlayers}), nil
}
