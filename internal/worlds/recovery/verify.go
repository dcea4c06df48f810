package recovery

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"

	"driftlands/internal/backup"
	"driftlands/internal/persist"
	"driftlands/internal/store/access"
	"driftlands/internal/worlds/setup"
)

// A Verification is the result of reading archives.
type Verification struct {
	OK      bool     `json:"ok"`
	Checked int      `json:"checked"`
	Damaged []Damage `json:"damaged"`
}

// Damage says why an archive cannot be restored in full.
type Damage struct {
	Name    string `json:"name"`
	Problem string `json:"problem"`
}

func (v *Verification) add(name string, problem error) {
	v.Checked++
	if problem != nil {
		v.Damaged = append(v.Damaged, Damage{name, problem.Error()})
	}
	v.OK = len(v.Damaged) == 0
}

// Verify reads every archive of the source, or of one world in it. It checks
// the checksums, and that the save, the history and the full archive can be used.
func (s Source) Verify(ctx context.Context, world string) (v Verification, err error) {
	if s.File != "" {
		u, err := backup.Get(ctx, s.Place, s.File)
		if errors.Is(err, backup.ErrUnreadable) {
			return v, err
		}
		if err = checkContents(ctx, u, err); err == nil && u.Full != "" {
			full, fullErr := backup.Get(ctx, s.Place, u.Full)
			if fullErr = checkContents(ctx, full, fullErr); fullErr != nil {
				err = fmt.Errorf("its full archive cannot be used: %w", fullErr)
			}
		}
		v.add(s.File, err)
		return v, ctx.Err()
	}
	archives, err := s.archivesOf(ctx, world)
	if err != nil {
		return v, err
	}
	isUsable := map[string]bool{}
	// Oldest first, so that a full archive is checked before the light ones that name it.
	for i, a := range slices.Backward(archives) {
		s.Progress(fmt.Sprintf("checking archive %d of %d", len(archives)-i, len(archives)))
		u, err := backup.GetByName(ctx, s.Place, a.Name)
		if errors.Is(err, fs.ErrNotExist) {
			continue // a running server has just pruned it
		} else if errors.Is(err, backup.ErrUnreadable) {
			return v, err
		}
		err = checkContents(ctx, u, err)
		if err == nil && u.Full != "" && !isUsable[u.Full] {
			err = fmt.Errorf("its full archive %s is missing or damaged", u.Full)
		}
		isUsable[a.String()] = err == nil
		v.add(a.String(), err)
	}
	return v, ctx.Err()
}

func (s Source) archivesOf(ctx context.Context, world string) (archives []backup.Archive, err error) {
	var all []World
	warn := s.Warn
	if world == "" {
		all, err = s.Archives(ctx)
	} else {
		s.Warn = func(error) {} // Verify reports the damage itself
		all, err = s.Worlds(ctx, world)
	}
	for _, w := range all {
		archives = append(archives, w.Archives...)
		if w.Renamed != nil {
			warn(fmt.Errorf("warning: %w", w.Renamed))
		}
	}
	if err == nil && len(archives) == 0 {
		err = s.ErrEmpty()
	}
	return archives, err
}

// checkContents passes on the error of unpacking the archive, if there was one.
func checkContents(ctx context.Context, u *backup.Unpacked, unpackErr error) error {
	if unpackErr != nil {
		return unpackErr
	}
	loader := setup.FallbackLoader()
	loader.Migrate = true
	if _, err := loader.Decode(persist.Parse("its save", u.Save)); err != nil {
		return err
	}
	if u.Access != nil {
		if _, err := access.Check("its "+access.FileName, u.Access); err != nil {
			return err
		}
	}
	if u.Kind == backup.Light {
		return nil
	}
	databases, err := u.OpenDatabases(ctx)
	if err == nil {
		databases.Close()
	}
	return err
}
