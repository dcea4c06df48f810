// Package backup keeps archives of a world in another place: a folder or an S3 bucket.
//
// An archive is a zip file that is written once and never changed. Its [Lineage] says which archives came before it,
// so that two hosts can share a place without clocks, locks or conditional writes. An [Uploader] writes the archives
// of a served world, and a [Reader] finds the archive to restore. docs/reference/backup-format.md has the files.
package backup

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"time"
)

// A Kind says what an archive holds.
type Kind string

// The kinds.
const (
	Light Kind = "light" // the save and the access list
	Full  Kind = "full"  // also the history, the packs and the world's settings
)

// A Name is an archive's file name. It says enough to prune a place, and to notice another host, from a listing alone.
// Every later version must keep this form, or older servers would overlook its archives.
type Name struct {
	WorldID  string `json:"worldId"`
	Sequence int64  `json:"sequence"`
	CreatedT int64  `json:"createdT"`
	Branch   Branch `json:"branch"`
	Kind     Kind   `json:"kind"`
	// Manual is set for a full archive that the operator asked for. It is never pruned.
	Manual bool `json:"manual"`
	// FullSequence is the sequence number of a light archive's full archive, or 0 if the place had none.
	FullSequence int64 `json:"fullSequence,omitzero"`
}

const nameTimeLayout = "20060102T150405Z"

var namePattern = regexp.MustCompile(
	`^([0-9a-fA-F-]{36})_(\d{8,15})_(\d{8}T\d{6}Z)_([a-z2-7]{10})_(?:full(-manual)?|light-of-(\d{1,15}))\.zip$`)

func (n Name) String() string {
	kind := string(n.Kind)
	if n.Kind == Light {
		kind += fmt.Sprint("-of-", n.FullSequence)
	} else if n.Manual {
		kind += "-manual"
	}
	created := time.Unix(n.CreatedT, 0).UTC().Format(nameTimeLayout)
	return fmt.Sprintf("%s_%08d_%s_%s_%s.zip", n.WorldID, n.Sequence, created, n.Branch, kind)
}

// ParseName reports false for a file that is not named like an archive.
func ParseName(text string) (Name, bool) {
	match := namePattern.FindStringSubmatch(text)
	if match == nil {
		return Name{}, false
	}
	created, err := time.Parse(nameTimeLayout, match[3])
	n := Name{WorldID: match[1], CreatedT: created.Unix(), Branch: Branch(match[4]), Kind: Full, Manual: match[5] != ""}
	n.Sequence, _ = strconv.ParseInt(match[2], 10, 64) // the pattern allows only numbers that fit
	if match[6] != "" {
		n.Kind = Light
		n.FullSequence, _ = strconv.ParseInt(match[6], 10, 64)
	}
	return n, err == nil && n.String() == text
}

// newestFirst orders archives by their sequence numbers, because clocks can be wrong.
func newestFirst(a, b Archive) int {
	return cmp.Or(cmp.Compare(b.Sequence, a.Sequence), cmp.Compare(a.Branch, b.Branch))
}
