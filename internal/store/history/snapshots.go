package history

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strconv"

	"driftlands/internal/store/sqltx"
)

// ErrNoUniqueSnapshot marks an id, name or time that fits no snapshot, or several.
var ErrNoUniqueSnapshot = errors.New("cannot tell which snapshot")

// A Kind is why a snapshot was made.
type Kind string

// The kinds.
const (
	Auto          Kind = "auto"
	Manual        Kind = "manual"
	BeforeRestore Kind = "before-restore"
	BeforeUndo    Kind = "before-undo"
	BeforeMigrate Kind = "before-migrate"
)

// A Snapshot describes one stored save. A higher id is always a newer one, whatever the clock said.
type Snapshot struct {
	ID                int64  `json:"id" show:"cohost"`
	Name              string `json:"name" show:"cohost"`
	Kind              Kind   `json:"kind" show:"cohost"`
	CreatedT          int64  `json:"createdT" show:"cohost"`
	Pinned            bool   `json:"pinned" show:"cohost"`
	WorldID           string `json:"worldId" show:"cohost"`
	Server            string `json:"server" show:"cohost"`
	SaveFormatVersion int64  `json:"saveFormatVersion" show:"cohost"`
	ConfigVersion     int64  `json:"configVersion" show:"cohost"`
	Summary           `json:"summary" show:"cohost"`
}

// A Summary is a world in three numbers.
type Summary struct {
	Players    int64 `json:"players" show:"cohost"`
	Structures int64 `json:"structures" show:"cohost"`
	PlayedSecs int64 `json:"playedSecs" show:"cohost"`
}

const columns = "name, kind, created_t, pinned, world_id, server, save_format_version, config_version, " +
	"players, structures, played_secs"

func (s *Snapshot) fields() []any {
	return []any{
		&s.Name, &s.Kind, &s.CreatedT, &s.Pinned, &s.WorldID, &s.Server, &s.SaveFormatVersion, &s.ConfigVersion,
		&s.Players, &s.Structures, &s.PlayedSecs,
	}
}

// List returns every snapshot, newest first.
func (h *History) List(ctx context.Context) (all []Snapshot, err error) {
	err = h.db.Read(ctx, func(tx *sql.Tx) error {
		all, err = list(ctx, tx)
		return err
	})
	return all, err
}

func list(ctx context.Context, tx *sql.Tx) ([]Snapshot, error) {
	var s Snapshot
	return sqltx.Collect(ctx, tx, &s, append(s.fields(), &s.ID), "SELECT "+columns+", id FROM snapshots ORDER BY id DESC")
}

// Find returns the snapshot with an id or a name.
func (h *History) Find(ctx context.Context, choice string) (found Snapshot, err error) {
	all, err := h.List(ctx)
	var ids []int64
	for _, s := range all {
		if choice == strconv.FormatInt(s.ID, 10) || choice != "" && choice == s.Name {
			found = s
			ids = append(ids, s.ID)
		}
	}
	switch {
	case err != nil || len(ids) == 1:
		return found, err
	case len(ids) == 0:
		return Snapshot{}, fmt.Errorf("%w: no snapshot is called %q; `driftlandsd snapshot list` shows them",
			ErrNoUniqueSnapshot, choice)
	}
	return Snapshot{}, fmt.Errorf("%w: %q is the name of %v; give one of those ids", ErrNoUniqueSnapshot, choice, ids)
}

// Pin keeps an automatic snapshot from being pruned, or lets it be again.
func (h *History) Pin(ctx context.Context, id int64, pinned bool) error {
	return h.db.Write(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, "UPDATE snapshots SET pinned = $1 WHERE id = $2", pinned, id)
		if err == nil && pinned { // the name tells this pin from an automatic one
			_, err = tx.ExecContext(ctx, "UPDATE snapshots SET name = $1 WHERE id = $2 AND "+isAutomaticPin, fmt.Sprint("pinned-", id), id)
		}
		return err
	})
}

const (
	// automaticPinSecs is how long the pin before a restore, an undo or a migration lasts.
	automaticPinSecs = 30 * 86400
	isAutomaticPin   = "pinned AND kind LIKE 'before-%' AND name = ''"
)

func unpinLapsed(ctx context.Context, tx *sql.Tx, nowT int64) error {
	_, err := tx.ExecContext(ctx, "UPDATE snapshots SET pinned = false WHERE created_t < $1 AND "+isAutomaticPin, nowT-automaticPinSecs)
	return err
}

// Delete removes a snapshot for good.
func (h *History) Delete(ctx context.Context, id int64) error {
	return h.db.Write(ctx, func(tx *sql.Tx) error { return remove(ctx, tx, []int64{id}) })
}

func remove(ctx context.Context, tx *sql.Tx, ids []int64) error {
	for _, id := range ids {
		// Deleting a snapshot deletes its parts. The blobs that no other snapshot uses are deleted afterwards.
		blobs, err := queryInts(ctx, tx, `SELECT blob_id FROM parts AS own WHERE snapshot_id = $1
			AND NOT EXISTS (SELECT 1 FROM parts WHERE blob_id = own.blob_id AND snapshot_id != $1)`, id)
		if err == nil {
			_, err = tx.ExecContext(ctx, "DELETE FROM snapshots WHERE id = $1", id)
		}
		for i := 0; i < len(blobs) && err == nil; i++ {
			_, err = tx.ExecContext(ctx, "DELETE FROM blobs WHERE id = $1", blobs[i])
		}
		if err != nil {
			return err
		}
	}
	return nil
}
