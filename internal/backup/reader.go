package backup

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
)

// ErrNoUniqueArchive marks a choice that matches no archive, or archives that have diverged.
var ErrNoUniqueArchive = errors.New("cannot tell which archive")

// A Reader finds the archive to restore, among one world's archives in one place.
//
// It skips an archive only if that is proven to be damaged. Any other error stops it,
// because an older archive would silently lack play that may well be recoverable.
type Reader struct {
	Place    Place
	Archives []Archive // newest first
	Progress func(stage string)
	// Warn is told of each archive that is skipped.
	Warn func(error)

	skipped map[Name]bool
}

// read returns nil for a damaged archive.
func (r *Reader) read(ctx context.Context, name Name) (*Unpacked, error) {
	if r.skipped[name] {
		return nil, nil
	}
	r.Progress(fmt.Sprint("reading archive ", name.Sequence))
	u, err := GetByName(ctx, r.Place, name)
	if !errors.Is(err, ErrDamaged) {
		return u, err
	}
	if r.skipped == nil {
		r.skipped = map[Name]bool{}
	}
	r.skipped[name] = true
	r.Warn(fmt.Errorf("skipping an archive: %w", err))
	return nil, nil
}

// Origin returns the place with its archives, and which of them have been skipped so far.
func (r *Reader) Origin() Origin {
	origin := Origin{Place: r.Place.String()}
	for _, a := range r.Archives {
		if r.skipped[a.Name] {
			origin.Damaged = append(origin.Damaged, a)
		} else {
			origin.Archives = append(origin.Archives, a)
		}
	}
	return origin
}

// GetByName is Get for an archive that must be what its name says.
func GetByName(ctx context.Context, place Place, name Name) (*Unpacked, error) {
	u, err := Get(ctx, place, name.String())
	if err == nil && u.Name() != name {
		return nil, fmt.Errorf("%q %w", name, damaged("it holds the archive %s", u.Name()))
	}
	return u, err
}

// first returns the first undamaged archive that is wanted, or nil.
func (r *Reader) first(ctx context.Context, archives []Archive, isWanted func(Name) bool) (*Unpacked, error) {
	for _, a := range archives {
		if !isWanted(a.Name) {
			continue
		}
		if u, err := r.read(ctx, a.Name); u != nil || err != nil {
			return u, err
		}
	}
	return nil, nil
}

// Heads returns the undamaged archives that no other archive supersedes. There are several if branches have diverged.
func (r *Reader) Heads(ctx context.Context) (heads []*Unpacked, err error) {
	isHead := func(n Name) bool {
		return !slices.ContainsFunc(heads, func(head *Unpacked) bool { return head.Supersedes(n) })
	}
	for {
		head, err := r.first(ctx, r.Archives, isHead)
		if head == nil {
			return heads, err
		}
		heads = append(heads, head)
	}
}

// NewestOf returns the newest undamaged archive of a branch.
func (r *Reader) NewestOf(ctx context.Context, branch Branch) (*Unpacked, error) {
	u, err := r.first(ctx, r.Archives, func(n Name) bool { return n.Branch == branch })
	if u == nil && err == nil {
		err = fmt.Errorf("%w: %s has no undamaged archive of the branch %s", ErrNoUniqueArchive, r.Place, branch)
	}
	return u, err
}

// At returns the last undamaged archive that was written by the time t and led to head, or nil.
func (r *Reader) At(ctx context.Context, head *Unpacked, t int64) (*Unpacked, error) {
	// By time, because an archive from a time when the clock said 1970 must not hide all those before it.
	byTime := slices.Clone(r.Archives)
	slices.SortStableFunc(byTime, func(a, b Archive) int { return cmp.Compare(b.CreatedT, a.CreatedT) })
	return r.first(ctx, byTime, func(n Name) bool { return n.CreatedT <= t && head.DescendsFrom(n) })
}

// FullFor returns the newest undamaged full archive that led to u, or nil. The newest play is in u either way.
func (r *Reader) FullFor(ctx context.Context, u *Unpacked) (*Unpacked, error) {
	if u.Kind == Full {
		return u, nil
	}
	ledToIt := func(n Name) bool { return n.Kind == Full && u.DescendsFrom(n) }
	full, err := r.first(ctx, r.Archives, ledToIt)
	if err != nil {
		return nil, err
	}
	named, _ := ParseName(u.Full)
	isListed := slices.ContainsFunc(r.Archives, func(a Archive) bool { return a.Name == named })
	if u.Full != "" && !isListed {
		r.Warn(fmt.Errorf("the full archive %s is missing", named))
	}
	switch {
	case full == nil:
		r.Warn(errors.New("without a full archive, only the world and its access list can be restored, " +
			"and not the history, the settings or the packs"))
	case full.Sequence < named.Sequence:
		r.Warn(fmt.Errorf("the history, the settings and the packs come from %s instead", full.Name()))
	case full.Manual:
		// `backup create` on a stopped world does not see the settings that the server got from flags.
		served, err := r.first(ctx, r.Archives, func(n Name) bool { return ledToIt(n) && !n.Manual && n.Sequence >= named.Sequence })
		if err != nil {
			return nil, err
		} else if served != nil {
			full.Settings = served.Settings
		}
	}
	return full, nil
}
