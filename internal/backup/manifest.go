package backup

import (
	"cmp"
	"path"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/game"
	"driftlands/internal/persist"
	"driftlands/internal/store/access"
	"driftlands/internal/store/activity"
	"driftlands/internal/store/history"
	"driftlands/internal/table"
)

// FormatVersion is the version of the archives that this build writes, and the newest that it reads.
const FormatVersion = 1

// The limits of an archive. They hold for writing too, so that no archive is written that could not be restored.
const (
	MaxArchiveBytes  = 1 << 30
	maxHistoryBytes  = 768 << 20
	maxActivityBytes = 768 << 20
	maxAccessBytes   = 64 << 20
	maxSettingsBytes = 64 << 20 // of all the settings and packs together
	maxFiles         = 2000
	// An archive that unpacks to more than maxGrowthAbove may grow maxGrowth times. A real one grows about 20 times.
	maxGrowth      = 200
	maxGrowthAbove = 32 << 20
)

const (
	manifestName = "manifest.json"
	saveName     = "save.json"
)

// A Manifest is the file manifest.json in an archive.
type Manifest struct {
	FormatVersion int64           `json:"backupFormatVersion" min:"1"`
	Kind          Kind            `json:"kind"`
	Manual        bool            `json:"manual,omitzero"`
	WorldID       persist.WorldID `json:"worldId"`
	WorldName     string          `json:"worldName"`
	Server        string          `json:"server"`
	CreatedT      int64           `json:"createdT"`
	Position
	// Full is the file name of a light archive's full archive, or "" if the place had none.
	Full    string          `json:"full,omitzero"`
	Summary history.Summary `json:"summary"`
	// OmittedSettings are the names of the settings that the host had, and that no archive holds.
	OmittedSettings []string `json:"omittedSettings"`
	// Files has every other file of the archive, by its path.
	Files map[string]Checksum `json:"files"`
}

// A Checksum describes the unpacked contents of a file.
type Checksum struct {
	Bytes  int64  `json:"bytes" min:"0"`
	SHA256 string `json:"sha256"`
}

// Summarize describes a world for a manifest or a snapshot.
func Summarize(view table.View) (s history.Summary) {
	s.Players, s.Structures, s.PlayedSecs = game.Totals(view)
	return s
}

// Name returns the file name that the archive was written under.
func (m Manifest) Name() Name {
	full, _ := ParseName(m.Full)
	return Name{
		WorldID:      string(m.WorldID),
		Sequence:     m.Sequence,
		CreatedT:     m.CreatedT,
		Branch:       m.Branch,
		Kind:         m.Kind,
		Manual:       m.Manual,
		FullSequence: full.Sequence,
	}
}

// worldFile returns the path of one of the world's files. An archive has the layout
// of a data folder, so that it can be served after it has been unzipped.
func (m Manifest) worldFile(name string) string { return path.Join("worlds", string(m.WorldID), name) }

// worldFileLimits has each file that a world may have in an archive, with the most bytes that it may unpack to.
var worldFileLimits = map[string]int64{
	saveName:          persist.MaxBytes,
	access.FileName:   maxAccessBytes,
	history.FileName:  maxHistoryBytes,
	activity.FileName: maxActivityBytes,
}

// allows reports whether an archive of this world may have a file with this path.
func (m Manifest) allows(file string) bool {
	name := path.Base(file)
	return worldFileLimits[name] > 0 && file == m.worldFile(name) || config.IsWorldSettingsPath(file)
}

// limitOf returns the most bytes that a file of an archive may unpack to.
func limitOf(file string) int64 {
	if isWorldFile, _ := path.Match("worlds/*/*", file); isWorldFile {
		return cmp.Or(worldFileLimits[path.Base(file)], jsonfile.MaxBytes)
	}
	return jsonfile.MaxBytes
}
