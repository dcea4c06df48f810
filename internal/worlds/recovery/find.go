package recovery

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"driftlands/internal/backup"
	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/config"
	"driftlands/internal/worlds"
)

// A Source is a place with archives, or one archive in it.
type Source struct {
	Place backup.Place
	File  string // "" for the whole place

	Progress func(stage string)
	Warn     func(error)
}

// ParseSource takes a valid setting, which may also name one archive. It leaves Progress and Warn unset.
func ParseSource(from config.BackupPlace) Source {
	if folder := from.Folder(); folder != "" {
		info, err := os.Stat(folder)
		if err == nil && info.Mode().IsRegular() || err != nil && strings.HasSuffix(strings.ToLower(folder), ".zip") {
			return Source{Place: backup.Folder{FS: disk.OS{}, Path: filepath.Dir(folder)}, File: filepath.Base(folder)}
		}
	} else if _, prefix, _ := from.Bucket(); strings.HasSuffix(prefix, ".zip") {
		file := path.Base(prefix)
		return Source{Place: backup.Open(config.BackupPlace(strings.TrimSuffix(string(from), file))), File: file}
	}
	return Source{Place: backup.Open(from)}
}

// A World is one world's archives in a place.
type World struct {
	*backup.Reader
	ID string
	// Heads is empty if every archive is damaged, and has several archives if branches have diverged.
	Heads []*backup.Unpacked
	// Renamed is set if the place has a file that looks like a newer archive, under another name.
	Renamed error
}

// Name returns the world's name, or "" if no archive can be read.
func (w World) Name() string {
	if len(w.Heads) == 0 {
		return ""
	}
	return w.Heads[0].WorldName
}

func (w World) isEmpty() bool {
	hasPlayers := func(u *backup.Unpacked) bool { return u.Summary.Players > 0 }
	return len(w.Heads) > 0 && !slices.ContainsFunc(w.Heads, hasPlayers)
}

// Archives returns the archives of the place, world by world. It reads none of them.
func (s Source) Archives(ctx context.Context) (all []World, err error) {
	s.Progress("listing the archives")
	archives, renamed, err := backup.ListWithRenamed(ctx, s.Place)
	for _, a := range archives {
		i := slices.IndexFunc(all, func(w World) bool { return w.ID == a.WorldID })
		if i < 0 {
			i = len(all)
			all = append(all, World{Reader: s.reader(nil), ID: a.WorldID, Renamed: errRenamed(renamed[a.WorldID])})
		}
		all[i].Archives = append(all[i].Archives, a)
	}
	slices.SortFunc(all, func(a, b World) int { return strings.Compare(a.ID, b.ID) })
	return all, err
}

func errRenamed(file string) error {
	if file == "" {
		return nil
	}
	return fmt.Errorf("%q looks like the newest archive, but it has been renamed or is still being copied. "+
		"Give it its original name, or name it with --from, or move it away", file)
}

func (s Source) reader(archives []backup.Archive) *backup.Reader {
	return &backup.Reader{Place: s.Place, Archives: archives, Progress: s.Progress, Warn: s.Warn}
}

// Worlds returns the worlds with that id or name, or for "" all, with their heads.
func (s Source) Worlds(ctx context.Context, choice string) ([]World, error) {
	all, err := s.Archives(ctx)
	if err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(all, func(w World) bool { return w.ID == choice }); i >= 0 {
		all = all[i : i+1]
	}
	var matches []World
	for i := range all {
		w := &all[i]
		if w.Heads, err = w.Reader.Heads(ctx); err != nil {
			return nil, err
		}
		if choice == "" || choice == w.ID || choice == w.Name() {
			matches = append(matches, *w)
		}
	}
	if len(matches) == 0 && len(all) > 0 {
		return nil, fmt.Errorf("%w: no world in %s is called %q. Choose one of these with --world:%s",
			worlds.ErrNoUniqueWorld, s.Place, choice, describeWorlds(all))
	}
	return matches, nil
}

// ErrEmpty returns the error for a place without archives.
func (s Source) ErrEmpty() error {
	return fmt.Errorf("%w: %s has no archive. Name the folder that has the zip files directly in it, and check that its "+
		"disk is mounted. A renamed archive can be named as a file, and an unpacked one can be served as a --data-dir",
		backup.ErrNoUniqueArchive, s.Place)
}

func describeWorlds(all []World) string {
	var text strings.Builder
	for _, w := range all {
		fmt.Fprintf(&text, "\n  %s (named %.64q), last written at %s", w.ID, w.Name(), display.Time(w.Archives[0].CreatedT))
	}
	return text.String()
}

// DescribeHeads lists branches with their last players and times, one to a line.
func DescribeHeads(heads []*backup.Unpacked) string {
	var text strings.Builder
	for _, head := range heads {
		fmt.Fprintf(&text, "\n  branch %s: %s", head.Branch, Describe(head.Manifest))
	}
	return text.String()
}

// Describe says when an archive was written, and who had played.
func Describe(m backup.Manifest) string {
	players := "nobody"
	if names := m.LastPlayers[:min(len(m.LastPlayers), backup.MaxLastPlayers)]; len(names) > 0 {
		players = display.Text(fmt.Sprintf("%.300s", strings.Join(names, ", ")))
	}
	return fmt.Sprintf("%s, last played by %s (players: %d, structures: %d)",
		display.Time(m.CreatedT), players, m.Summary.Players, m.Summary.Structures)
}

// A Choice picks an archive in a place. Its zero value picks the newest archive of the only world that has players.
type Choice struct {
	World  string
	Branch backup.Branch
	AtT    *int64
}

// Found is what a restore reads.
type Found struct {
	Archive *backup.Unpacked
	Full    *backup.Unpacked // nil if there is no undamaged full archive
	Origin  backup.Origin
}

// Find reads the archive to restore, and its full archive.
func (s Source) Find(ctx context.Context, choice Choice) (found Found, err error) {
	if s.File != "" {
		return s.findFile(ctx, choice.World)
	}
	matches, err := s.Worlds(ctx, choice.World)
	if err != nil {
		return found, err
	}
	// A first start on a new machine may have backed up its empty world to the same place.
	if played := slices.DeleteFunc(slices.Clone(matches), World.isEmpty); len(played) == 1 {
		matches = played
	}
	switch {
	case len(matches) == 0:
		return found, s.ErrEmpty()
	case len(matches) > 1:
		return found, fmt.Errorf("%w: choose one of these with --world:%s", worlds.ErrNoUniqueWorld, describeWorlds(matches))
	}
	w := matches[0]
	if w.Renamed != nil {
		return found, fmt.Errorf("%w: %w", backup.ErrNoUniqueArchive, w.Renamed)
	}
	if found.Archive, err = w.choose(ctx, choice); err != nil {
		return found, err
	}
	found.Full, err = w.FullFor(ctx, found.Archive)
	found.Origin = w.Origin()
	return found, err
}

func (w World) choose(ctx context.Context, choice Choice) (head *backup.Unpacked, err error) {
	switch {
	case choice.Branch != "":
		head, err = w.NewestOf(ctx, choice.Branch)
	case len(w.Heads) == 0:
		err = fmt.Errorf("every archive in %s is damaged", w.Place)
	case len(w.Heads) > 1:
		err = fmt.Errorf("%w: two hosts have played on separately, and their play cannot be merged. "+
			"Choose one of these with --branch:%s", backup.ErrNoUniqueArchive, DescribeHeads(w.Heads))
	default:
		head = w.Heads[0]
	}
	if err != nil || choice.AtT == nil {
		return head, err
	}
	earlier, err := w.At(ctx, head, *choice.AtT)
	if earlier == nil && err == nil {
		err = fmt.Errorf("%w: none that led to the branch %s was written by %s",
			backup.ErrNoUniqueArchive, head.Branch, display.Time(*choice.AtT))
	}
	return earlier, err
}

// findFile looks for a light archive's full archive beside it.
func (s Source) findFile(ctx context.Context, world string) (found Found, err error) {
	s.Progress("reading the archive")
	if found.Archive, err = backup.Get(ctx, s.Place, s.File); err != nil {
		return found, err
	}
	if a := found.Archive; world != "" && world != string(a.WorldID) && world != a.WorldName {
		return found, fmt.Errorf("%w: that archive is of the world %.64q (%s), and --world names %q",
			worlds.ErrNoUniqueWorld, a.WorldName, a.WorldID, world)
	}
	var beside []backup.Archive
	if found.Archive.Kind == backup.Light {
		if beside, err = backup.List(ctx, s.Place, string(found.Archive.WorldID)); err != nil {
			return found, fmt.Errorf("looking for the full archive beside it: %w", err)
		}
	}
	found.Full, err = s.reader(beside).FullFor(ctx, found.Archive)
	return found, err
}

// A Restorable is an archive to choose.
type Restorable struct {
	From      string `json:"from"` // names it as a Source
	WorldName string `json:"worldName"`
	CreatedT  int64  `json:"createdT"`
	// LastPlayers is known only for the newest archive of a branch.
	LastPlayers []string `json:"lastPlayers"`
	IsNewest    bool     `json:"isNewest"`
}

// maxListed is more than the default retention keeps of one world.
const maxListed = 500

// List returns the newest archive of each branch first, and then the others, each by age.
func (s Source) List(ctx context.Context) (all []Restorable, err error) {
	if s.File != "" {
		u, err := backup.Get(ctx, s.Place, s.File)
		if err != nil {
			return nil, err
		}
		return []Restorable{{pathIn(s.Place, s.File), u.WorldName, u.CreatedT, u.LastPlayers, true}}, nil
	}
	found, err := s.Worlds(ctx, "")
	var older []Restorable
	for _, w := range found {
		for _, a := range w.Archives {
			r := Restorable{From: pathIn(s.Place, a.String()), WorldName: w.Name(), CreatedT: a.CreatedT}
			if i := slices.IndexFunc(w.Heads, func(head *backup.Unpacked) bool { return head.Name() == a.Name }); i >= 0 {
				r.LastPlayers, r.IsNewest = w.Heads[i].LastPlayers, true
				all = append(all, r)
			} else {
				older = append(older, r)
			}
		}
	}
	byAge := func(a, b Restorable) int { return cmp.Compare(b.CreatedT, a.CreatedT) }
	slices.SortStableFunc(all, byAge)
	slices.SortStableFunc(older, byAge)
	all = append(all, older...)
	return all[:min(len(all), maxListed)], err
}
