// Package recovery does the operator's work with backups: it archives a stored world, restores
// a world from an archive, and deletes a world after archiving it. It never runs on the loop.
package recovery

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// A Written is an archive that has just been written and read back.
type Written struct {
	Listed
	Place      string `json:"place"`
	Path       string `json:"path"`
	HasHistory bool   `json:"hasHistory"`
}

// A Listed is an archive as commands print it.
type Listed struct {
	FileName string `json:"name"`
	backup.Archive
}

// List adds the file name to an archive.
func List(a backup.Archive) Listed { return Listed{a.String(), a} }

// An Archiver writes a full archive of a stored world, which may be being served.
type Archiver struct {
	World *worlds.Maintenance
	Place backup.Place
	// Begin asks the holder of the world's lock for the archive's position and settings.
	Begin func(context.Context, backup.Request) (backup.Ticket, error)
	// RejectOthers makes the archive supersede every archive in the place.
	RejectOthers bool
}

// Write leaves out a history that cannot be read, with a warning.
func (a Archiver) Write(ctx context.Context) (Written, error) {
	m := a.World
	id, name := m.Store.Identify()
	m.Progress("listing the archives")
	existing, err := backup.List(ctx, a.Place, id)
	if err != nil {
		return Written{}, err
	}
	request := backup.Request{After: backup.NewestSequence(existing)}
	if a.RejectOthers {
		request.Reject = backup.TipsOf(existing)
	}
	ticket, err := a.Begin(ctx, request)
	if err != nil {
		return Written{}, err
	}
	// The world is read afterwards, so that it is at least as new as every archive before it.
	stored, loaded, err := m.ReadWhole(ctx)
	if err != nil {
		return Written{}, err
	}

	view := loaded.World.Tables().Peek()
	if len(ticket.LastPlayers) == 0 {
		for _, p := range game.PlayersIn(view) {
			ticket.LastPlayers = append(ticket.LastPlayers, p.Name)
		}
		ticket.LastPlayers = ticket.LastPlayers[:min(len(ticket.LastPlayers), backup.MaxLastPlayers)]
	}
	hasHistory := stored.History != nil
	contents := backup.Contents{
		Manifest: backup.Manifest{
			Kind:            backup.Full,
			Manual:          true,
			WorldID:         loaded.Header.WorldID,
			WorldName:       name,
			Server:          m.Version,
			CreatedT:        time.Now().Unix(),
			Position:        ticket.Position,
			Summary:         backup.Summarize(view),
			OmittedSettings: ticket.Omitted,
		},
		Save:     stored.Save.Text(),
		Access:   stored.Access,
		Settings: ticket.Settings,
		History:  stored.History,
		Activity: stored.Activity,
		OnHistoryLeftOut: func(err error) {
			hasHistory = false
			m.Warn(fmt.Errorf("the archive has no history: %w", err))
		},
	}
	m.Progress("writing the archive")
	archive, err := backup.Write(ctx, a.Place, contents)
	if err != nil {
		return Written{}, err
	}
	m.Progress("reading the archive back")
	if _, err := backup.GetByName(ctx, a.Place, archive.Name); err != nil {
		return Written{}, err
	}
	return Written{List(archive), a.Place.String(), pathIn(a.Place, archive.String()), hasHistory}, nil
}

func pathIn(place backup.Place, name string) string {
	if folder, isFolder := place.(backup.Folder); isFolder {
		return filepath.Join(folder.Path, name)
	}
	return place.String() + "/" + name
}

// BeginOffline is Archiver.Begin for a world that no server has. It writes state, so
// without the world's lock, state must be ReadOnly. The setup needs ReadPacks first.
func BeginOffline(setup setup.Setup, state store.File, warn func(error)) func(context.Context, backup.Request) (backup.Ticket, error) {
	return func(ctx context.Context, request backup.Request) (backup.Ticket, error) {
		// A failure to read the file shows in Next.
		served, _ := backup.ReadSummary(state)
		if len(served.SettingsHashes) > 0 && !slices.Contains(served.SettingsHashes, setup.World().Hash()) {
			warn(errors.New("warning: this archive has other settings or packs than the server last ran with. " +
				"If the server gets some from flags or variables, give them to this command as variables, and run it again"))
		}
		position, err := backup.NewTracker(state).Next(ctx, request, nil)
		if errors.Is(err, backup.ErrNotRecorded) && len(request.Reject) == 0 {
			warn(fmt.Errorf("warning: the server will take this archive for another host's, because %w", err))
			err = nil
		}
		return backup.Ticket{Position: position, Settings: setup.World(), Omitted: setup.OmittedKeys()}, err
	}
}

// ReadOnly is a file whose writes fail for a reason.
type ReadOnly struct {
	store.File
	Reason error
}

func (f ReadOnly) Write([]byte) error { return f.Reason }

// LocalArchives returns the folder for the archives of deleted worlds, when there is no other place for them.
func LocalArchives(fsys disk.FS, setup setup.Setup) backup.Folder {
	return backup.Folder{FS: fsys, Path: filepath.Join(setup.Host.DataDir, "archives")}
}

// Delete removes a world after writing a full archive of it. The caller must hold the world's lock.
func Delete(ctx context.Context, setup setup.Setup, m *worlds.Maintenance, place backup.Place) (Written, error) {
	_, err := m.History(ctx, history.Reader)
	hasHistory := !errors.Is(err, history.ErrNoHistory)
	archiver := Archiver{World: m, Place: place, Begin: BeginOffline(setup, m.Store.BackupState(), m.Warn)}
	written, err := archiver.Write(ctx)
	switch {
	case errors.Is(err, persist.ErrNoValidSave):
		return written, err
	case err != nil:
		return written, fmt.Errorf("nothing was deleted, because the archive could not be written: %w", err)
	case hasHistory && !written.HasHistory:
		return written, errors.New("nothing was deleted, because the history could not be archived. " +
			"To give the history up, move history.sqlite out of the world's folder first")
	}
	return written, m.Delete(ctx)
}
