package persist

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"slices"
	"strings"

	"driftlands/internal/base/disk"
	"driftlands/internal/table"
)

// ErrNoValidSave marks a world that has nothing to be loaded from.
var ErrNoValidSave = errors.New("there is no valid save")

// An Attempt is the result of loading one of a world's saves. If its Problem is nil, it has Loaded.
type Attempt[W World] struct {
	Damage
	Document *Document // nil if the save could not be read
	Loaded   *Loaded[W]
}

// Damage is why a save could not be used.
type Damage struct {
	Path    string
	Missing bool // there is no live save
	Problem error
}

// Attempts tries the live save and then each previous save, for as long as the caller goes on.
func (l Loader[W]) Attempts(saves Saves) (iter.Seq[Attempt[W]], error) {
	paths, err := saves.Candidates()
	if err != nil {
		return nil, disk.Explain(err)
	}
	return func(yield func(Attempt[W]) bool) {
		if live := saves.Live(); !slices.Contains(paths, live) {
			if !yield(Attempt[W]{Damage: Damage{Path: live, Missing: true, Problem: fmt.Errorf("%s is missing", live)}}) {
				return
			}
		}
		for _, path := range paths {
			a := Attempt[W]{Damage: Damage{Path: path}}
			a.Document, a.Problem = saves.Read(path)
			if a.Problem == nil {
				a.Loaded, a.Problem = l.Decode(a.Document)
			}
			if !yield(a) {
				return
			}
		}
	}, nil
}

// Load loads the newest valid save. It skips only a save that is missing or damaged. Skipping one that is
// merely unreadable, too large or of another version would take the world back in time unasked.
func (l Loader[W]) Load(saves Saves) (*Loaded[W], error) {
	attempts, err := l.Attempts(saves)
	if err != nil {
		return nil, err
	}
	var skipped []Damage
	var problems strings.Builder
	for a := range attempts {
		switch {
		case a.Problem == nil:
			a.Loaded.Skipped = skipped
			return a.Loaded, nil
		case errors.Is(a.Problem, disk.ErrTooLarge):
			return nil, fmt.Errorf("%w: %s is larger than the limit of %d MiB. Move it away to load a previous save instead",
				ErrNoValidSave, a.Path, MaxBytes>>20)
		case a.Document == nil && !a.Missing:
			return nil, fmt.Errorf("reading the save: %w", disk.Explain(a.Problem))
		case errors.Is(a.Problem, ErrVersion), errors.Is(a.Problem, errBadBuild):
			return nil, a.Problem
		}
		skipped = append(skipped, a.Damage)
		fmt.Fprintf(&problems, "\n  %v", a.Problem)
	}
	return nil, fmt.Errorf("%w in %s:%s\nFix what is wrong, or put a good copy in its place. Nothing was changed",
		ErrNoValidSave, saves, &problems)
}

// A VerifyResult says whether one of a world's files is valid.
type VerifyResult struct {
	Path    string `json:"path"`
	OK      bool   `json:"ok"`
	Problem string `json:"problem,omitzero"`
}

// Verify loads the live save and every previous save, and checks their checksums.
func (l Loader[W]) Verify(saves Saves) (results []VerifyResult, err error) {
	l.Migrate = true // a migration leaves the previous saves at their old version
	attempts, err := l.Attempts(saves)
	if err != nil {
		return nil, err
	}
	for a := range attempts {
		if errors.Is(a.Problem, fs.ErrNotExist) {
			continue // a running server is rotating it
		}
		result := VerifyResult{Path: a.Path, OK: true}
		if err := l.verify(a, a.Path == saves.Live()); err != nil {
			result = VerifyResult{Path: a.Path, Problem: err.Error()}
		}
		results = append(results, result)
	}
	return results, nil
}

func (l Loader[W]) verify(a Attempt[W], isLive bool) error {
	if isLive && a.Document != nil {
		if err := a.Document.checkVersions(l.ConfigVersion, false); err != nil {
			return err
		}
	}
	if a.Problem != nil {
		return a.Problem
	}
	if edited := a.Loaded.Report.Tables(table.Edited); edited != nil {
		return fmt.Errorf("it loads, but the checksums of %s do not match", strings.Join(edited, ", "))
	}
	return nil
}
