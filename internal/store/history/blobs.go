package history

import (
	"bytes"
	"compress/zlib"
	"context"
	"crypto/sha256"
	"database/sql"
	"errors"
	"fmt"
	"io"

	"driftlands/internal/persist"
	"driftlands/internal/store/sqltx"
)

var (
	// ErrUnchanged means that only the clock has moved since the last snapshot.
	ErrUnchanged = errors.New("nothing has changed")
	// ErrDamaged marks a snapshot whose bytes are not those that were stored.
	ErrDamaged = errors.New("is damaged")
)

// An automatic snapshot leaves this much of the disk free, and room for the saves to grow.
const (
	reserveBytes = 64 << 20
	reserveSaves = 12
)

func sum(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return hash.Sum(nil)
}

// Add stores a save, completely or not at all, and returns s with its id and versions.
// An automatic snapshot also prunes older ones by keep. With ErrUnchanged, the id is that of the last snapshot.
func (h *History) Add(ctx context.Context, s Snapshot, save *persist.Document, keep Retention) (Snapshot, error) {
	fingerprint := save.Fingerprint()
	s.SaveFormatVersion, s.ConfigVersion = save.Versions()
	if s.Kind == Auto {
		var err error
		if s.ID, err = h.checkNeeded(ctx, fingerprint, save.Size()); err != nil {
			return s, err
		}
	}
	parts := save.Parts()
	var values sqltx.Arguments
	placeholders := values.Add(append(s.fields(), sum(parts...), fingerprint)...)
	insert := "INSERT INTO snapshots (" + columns + ", sha256, fingerprint) VALUES (" + placeholders + ") RETURNING id"
	err := h.db.Write(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, insert, values...).Scan(&s.ID)
		for i := 0; i < len(parts) && err == nil; i++ {
			h.report("storing part %d of %d", i+1, len(parts))
			err = addPart(ctx, tx, s.ID, i, parts[i])
		}
		if err != nil || s.Kind != Auto {
			return err
		}
		h.report("pruning")
		if err := unpinLapsed(ctx, tx, s.CreatedT); err != nil {
			return err
		}
		all, err := list(ctx, tx)
		if err != nil {
			return err
		}
		return remove(ctx, tx, keep.expired(all, s.WorldID))
	})
	return s, err
}

func (h *History) checkNeeded(ctx context.Context, fingerprint []byte, size int) (id int64, err error) {
	var last []byte
	err = h.db.Read(ctx, func(tx *sql.Tx) error {
		return tx.QueryRowContext(ctx, "SELECT id, fingerprint FROM snapshots ORDER BY id DESC LIMIT 1").Scan(&id, &last)
	})
	if err != nil && !errors.Is(err, sql.ErrNoRows) {
		return 0, err
	}
	if bytes.Equal(last, fingerprint) && h.isValid(ctx, id) {
		return id, ErrUnchanged
	}
	return id, h.db.CheckRoom(reserveBytes + reserveSaves*uint64(size))
}

// isValid remembers its last success, because an idle world asks about the same snapshot every minute.
func (h *History) isValid(ctx context.Context, id int64) bool {
	if h.lastValidID != id {
		if _, err := h.readText(ctx, id); err != nil {
			return false
		}
		h.lastValidID = id
	}
	return true
}

// addPart shares a blob with earlier snapshots only after checking it. A damaged
// one is written anew, which fixes those snapshots too.
func addPart(ctx context.Context, tx *sql.Tx, snapshotID int64, position int, part []byte) error {
	var id int64
	var storedSum, data []byte
	err := tx.QueryRowContext(ctx, "SELECT id, stored_sha256, data FROM blobs WHERE sha256 = $1", sum(part)).
		Scan(&id, &storedSum, &data)
	switch {
	case errors.Is(err, sql.ErrNoRows):
		data = compress(part)
		err = tx.QueryRowContext(ctx, `INSERT INTO blobs (id, sha256, stored_sha256, data)
			VALUES ((SELECT coalesce(max(id), 0) + 1 FROM blobs), $1, $2, $3) RETURNING id`, sum(part), sum(data), data).Scan(&id)
	case err == nil && (!bytes.Equal(sum(data), storedSum) || !bytes.Equal(decompress(data), part)):
		data = compress(part)
		_, err = tx.ExecContext(ctx, "UPDATE blobs SET stored_sha256 = $1, data = $2 WHERE id = $3", sum(data), data, id)
	}
	if err != nil {
		return err
	}
	_, err = tx.ExecContext(ctx, "INSERT INTO parts (snapshot_id, position, blob_id) VALUES ($1, $2, $3)",
		snapshotID, position, id)
	return err
}

func compress(part []byte) []byte {
	var packed bytes.Buffer
	w := zlib.NewWriter(&packed)
	_, _ = w.Write(part) // writing to memory cannot fail
	_ = w.Close()
	return packed.Bytes()
}

// Read returns the save in a snapshot.
func (h *History) Read(ctx context.Context, id int64) (*persist.Document, error) {
	text, err := h.readText(ctx, id)
	if err != nil {
		return nil, err
	}
	return persist.Parse(fmt.Sprint("snapshot ", id), text), nil
}

// readText checks each part before and after unpacking it, and then the complete text.
func (h *History) readText(ctx context.Context, id int64) (text []byte, err error) {
	h.report("reading snapshot %d", id)
	damaged := func(how string) error { return fmt.Errorf("snapshot %d %w: %s", id, ErrDamaged, how) }
	var textSum, partSum, storedSum, data []byte
	err = h.db.Read(ctx, func(tx *sql.Tx) error {
		err := tx.QueryRowContext(ctx, "SELECT sha256 FROM snapshots WHERE id = $1", id).Scan(&textSum)
		if errors.Is(err, sql.ErrNoRows) {
			return fmt.Errorf("%w: snapshot %d has just been pruned", ErrNoUniqueSnapshot, id)
		} else if err != nil {
			return err
		}
		return sqltx.ForEachRow(ctx, tx, []any{&partSum, &storedSum, &data}, func() error {
			if !bytes.Equal(sum(data), storedSum) {
				return damaged("its stored bytes do not match their checksum")
			}
			part := decompress(data)
			text = append(text, part...)
			if !bytes.Equal(sum(part), partSum) || len(text) > persist.MaxBytes {
				return damaged("its unpacked bytes do not match their checksum")
			}
			return nil
		}, `SELECT sha256, stored_sha256, data FROM parts JOIN blobs ON blob_id = blobs.id
			WHERE snapshot_id = $1 ORDER BY position`, id)
	})
	if err != nil {
		return nil, err
	}
	if !bytes.Equal(sum(text), textSum) {
		return nil, damaged("a part of it is missing")
	}
	return text, nil
}

// Verify reads snapshots, and returns the ids of those that are damaged, and why.
func (h *History) Verify(ctx context.Context, snapshots []Snapshot) (damaged []int64, problems []error, err error) {
	for _, s := range snapshots {
		_, err := h.readText(ctx, s.ID)
		if errors.Is(err, ErrDamaged) {
			damaged = append(damaged, s.ID)
			problems = append(problems, err)
		} else if err != nil && !errors.Is(err, ErrNoUniqueSnapshot) { // a running server may have pruned it
			return nil, nil, err
		}
	}
	return damaged, problems, nil
}

// decompress leaves any failure for the checksum to find.
func decompress(data []byte) (part []byte) {
	if r, err := zlib.NewReader(bytes.NewReader(data)); err == nil {
		part, _ = io.ReadAll(io.LimitReader(r, persist.MaxBytes))
	}
	return part
}
