// Package access decides who may join a world, and keeps the invites, admissions and bans in the world's access list.
// Any goroutine may use it except the game loop's, because it waits for the disk. It knows nothing of the game.
package access

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/base/parallel"
)

// formatVersion is the version that is written. Each earlier version has some of its keys, and is read as it is.
const formatVersion = 3

// A document is the contents of access.json.
type document struct {
	AccessFormatVersion int64                   `json:"accessFormatVersion" min:"1" max:"3"`
	StandingInvite      string                  `json:"standingInvite"`
	Invites             map[string]InviteTerms  `json:"invites"`              // by code; see CodeHidden
	Players             map[string]PlayerRecord `json:"players"`              // by player key
	Tokens              map[string]tokenBinding `json:"tokens"`               // by token hash; see tokenBinding
	CoHosts             map[string]coHostRecord `json:"coHosts,omitzero"`     // by name
	Passphrases         map[string]string       `json:"passphrases,omitzero"` // hashes, by player key
	// Origins has each token that has been used, by its hash, and each co-host's key likewise. See noteOrigin.
	Origins map[string][]string `json:"origins,omitzero"`
}

// A PlayerRecord is what the list knows of a player.
type PlayerRecord struct {
	Invite    string `json:"invite,omitzero"` // the code that let them in
	AdmittedT int64  `json:"admittedT,omitzero"`
	Restrictions
	// Name is the player's last name. It is kept here because a restore may remove them from the save.
	Name string `json:"name,omitzero"`
}

// A tokenBinding says which player a token belongs to. Most tokens have no binding, because a player's key is the
// hash of their first token. A return invite binds a further token to the same player. A retired token cannot join.
type tokenBinding struct {
	Player  string `json:"player"`
	Retired bool   `json:"retired,omitzero"`
}

// A List is one world's access list. A change takes effect at once in memory, and is on disk after the next Save.
//
// Save encodes the list under the mutex and writes it outside the mutex, so a slow disk never delays a known player.
// Only one write runs at a time.
type List struct {
	// IsNew is true if the file did not exist when the list was read.
	IsNew bool

	file File
	log  zerolog.Logger

	mu               sync.Mutex
	doc              document
	configuredInvite string // the standing invite, if it came from the settings
	unsaved          bool   // doc has changed since the last write started, or that write failed

	problem            string                   // why the last write failed, or ""
	writeStarted       time.Time                // zero unless a write is in progress
	unsavedTokens      map[string]bool          // hashes of tokens whose use of a limited invite is not on disk yet
	guessLimiter       *rate.Limiter            // limits wrong invite codes, from all clients together
	joinLimiters       map[string]*rate.Limiter // by player key
	coHostLimiters     map[string]*rate.Limiter // by name
	passphraseLimiters map[string]*rate.Limiter // by player key

	writing parallel.Mutex
}

// Read loads the list from file, or returns an empty list if the file does not exist. It writes nothing.
func Read(file File, log zerolog.Logger) (*List, error) {
	l := &List{
		coHostLimiters:     map[string]*rate.Limiter{},
		passphraseLimiters: map[string]*rate.Limiter{},
		file:               file,
		log:                log,
		unsavedTokens:      map[string]bool{},
		guessLimiter:       rate.NewLimiter(1, guessBurst),
		joinLimiters:       map[string]*rate.Limiter{},
		writing:            parallel.NewMutex(),
	}
	raw, err := file.Read()
	if errors.Is(err, fs.ErrNotExist) {
		l.IsNew = true
		l.doc = document{
			AccessFormatVersion: formatVersion,
			Invites:             map[string]InviteTerms{},
			Players:             map[string]PlayerRecord{},
			Tokens:              map[string]tokenBinding{},
		}
	} else if err != nil {
		return nil, fmt.Errorf("reading the access list: %w", disk.Explain(err))
	} else if err := decode(file.String(), raw, &l.doc); err != nil {
		return nil, err
	}
	return l, nil
}

// Open reads the list for a server, makes sure that it has a standing invite, and saves it. The standing invite is
// the code that the server prints at every start. If standingInvite is not "", it replaces the stored code.
func Open(file File, standingInvite string, log zerolog.Logger) (*List, error) {
	l, err := Read(file, log)
	if err != nil {
		return nil, err
	}
	l.SetStandingInvite(standingInvite, time.Now())
	return l, l.Save(context.Background())
}

func decode(path string, raw []byte, doc *document) error {
	f := jsonfile.New(path, raw)
	var versioned struct {
		Version int64 `json:"accessFormatVersion"`
	}
	if json.Unmarshal(f.Text, &versioned) == nil && versioned.Version > formatVersion {
		return fmt.Errorf("%s has accessFormatVersion %d and this server has %d; run the newer driftlandsd that wrote it",
			path, versioned.Version, formatVersion)
	}
	if err := f.Decode(doc); err != nil {
		// Report only the line number, because the JSON path in the error may contain an invite code.
		place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), path), ":")
		return fmt.Errorf("%s%s is damaged, and ignoring it would lose the bans. "+
			"Fix the file, or move it away to begin afresh: "+
			"everyone in the world can then join, but bans, invites and relinked tokens are gone", path, place)
	}
	if err := doc.check(); err != nil {
		return fmt.Errorf("%s is refused: %w", path, err)
	}
	doc.AccessFormatVersion = formatVersion
	return nil
}

// Check returns the co-hosts of a list with this text, or the error that it would cause at a start.
// Errors refer to the list as name.
func Check(name string, text []byte) ([]CoHost, error) {
	var doc document
	err := decode(name, text, &doc)
	return doc.coHosts(), err
}

// IsUnrecoverable reports whether the file is so damaged, for example zeroed, that no invite or ban is left to recover.
func IsUnrecoverable(file File) bool {
	raw, err := file.Read()
	f := jsonfile.New(file.String(), raw)
	return err == nil && !bytes.Contains(f.Text, []byte(`"invites"`)) && !bytes.Contains(f.Text, []byte(`"players"`))
}
