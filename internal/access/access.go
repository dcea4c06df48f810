// Package access decides who may join a world, and remembers it in the world's
// access.json. Any goroutine but the loop's may ask. It knows nothing of the game.
package access

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"crypto/subtle"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"sync"
	"time"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/rs/zerolog"
	"golang.org/x/time/rate"

	"driftlands/internal/disk"
	"driftlands/internal/jsonfile"
)

// FileName is the access list's name in a world's folder.
const FileName = "access.json"

const (
	formatVersion = 1
	maxFileBytes  = 16 << 20
	// maxRecords bounds the file. Anyone past it still gets in by the invite.
	maxRecords = 8192

	guessBurst = 20
	joinBurst  = 11 // the first join and ten more
)

var (
	// ErrNotInvited turns away a stranger.
	ErrNotInvited = errors.New("not invited")
	// ErrTooFast turns away someone who may try again later.
	ErrTooFast = errors.New("too many attempts")
)

type file struct {
	AccessFormatVersion int64             `json:"accessFormatVersion" min:"1" max:"1"`
	StandingInvite      string            `json:"standingInvite"`
	Players             map[string]record `json:"players"`
}

type record struct {
	Invite    string `json:"invite"`
	AdmittedT int64  `json:"admittedT"`
}

// A List is one world's access list.
type List struct {
	fs   disk.FS
	path string
	log  zerolog.Logger

	mu      sync.Mutex // never held while writing, so known players wait for no disk
	file    file
	unsaved bool
	guesses *rate.Limiter
	joins   map[string]*rate.Limiter

	writing sync.Mutex
}

// Open reads or begins the list at path. A standingInvite other than "" replaces the stored one.
func Open(fsys disk.FS, path, standingInvite string, log zerolog.Logger) (*List, error) {
	l := &List{fs: fsys, path: path, log: log, guesses: rate.NewLimiter(1, guessBurst), joins: map[string]*rate.Limiter{}}
	raw, err := fsys.ReadFile(path, maxFileBytes)
	if errors.Is(err, fs.ErrNotExist) {
		l.file = file{AccessFormatVersion: formatVersion, Players: map[string]record{}}
	} else if err != nil {
		return nil, fmt.Errorf("reading the access list: %w", disk.Explain(err))
	} else if err := l.decode(raw); err != nil {
		return nil, err
	}
	// 16 digits of base 32 are 80 bits.
	if invite := cmp.Or(standingInvite, l.file.StandingInvite, rand.Text()[:16]); invite != l.file.StandingInvite {
		l.file.StandingInvite, l.unsaved = invite, true
	}
	if err := l.save(); err != nil {
		return nil, fmt.Errorf("writing the access list: %w", err)
	}
	return l, nil
}

func (l *List) decode(raw []byte) error {
	f, err := jsonfile.New(l.path, raw)
	if err != nil {
		return err
	}
	var versioned struct {
		Version int64 `json:"accessFormatVersion"`
	}
	if json.Unmarshal(f.Text, &versioned) == nil && versioned.Version > formatVersion {
		return fmt.Errorf("%s has accessFormatVersion %d and this server has %d; run the newer driftlandsd that wrote it", l.path, versioned.Version, formatVersion)
	}
	if err := f.Decode(&l.file); err != nil {
		return fmt.Errorf("%w. Mend the file, or move it away to begin a new list with a new invite; everyone who has played can still join", err)
	}
	return nil
}

// IsDamaged reports whether the list at path can be read, but is not even JSON.
func IsDamaged(fsys disk.FS, path string) bool {
	raw, err := fsys.ReadFile(path, maxFileBytes)
	f, _ := jsonfile.New(path, raw)
	return err == nil && !jsontext.Value(f.Text).IsValid()
}

// StandingInvite returns the code that lets anyone in.
func (l *List) StandingInvite() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.file.StandingInvite
}

// KeyOf returns the key of the player whom a token stands for.
func KeyOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}

// Admit lets a player in, or says why not. One who hasPlayed needs no invite.
// A newcomer is on disk before Admit returns, unless the disk is failing: then
// play goes on, and their invite will work again anyway.
func (l *List) Admit(key, invite string, hasPlayed bool, now time.Time) error {
	isNew, err := l.decide(key, invite, hasPlayed, now)
	if isNew {
		if err := l.save(); err != nil {
			l.log.Error().Err(err).Str("player", key).Msg("a new player is not in the access list yet")
		}
	}
	return err
}

func (l *List) decide(key, invite string, hasPlayed bool, now time.Time) (isNew bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if _, admitted := l.file.Players[key]; !admitted && !hasPlayed {
		if l.guesses.TokensAt(now) < 1 {
			return false, ErrTooFast
		}
		if subtle.ConstantTimeCompare([]byte(invite), []byte(l.file.StandingInvite)) == 0 {
			l.guesses.AllowN(now, 1)
			return false, ErrNotInvited
		}
		if isNew = len(l.file.Players) < maxRecords; isNew {
			l.file.Players[key], l.unsaved = record{invite, now.Unix()}, true
		}
	}
	if l.joins[key] == nil {
		if len(l.joins) >= maxRecords {
			clear(l.joins)
		}
		l.joins[key] = rate.NewLimiter(1, joinBurst)
	}
	if !l.joins[key].AllowN(now, 1) {
		return isNew, ErrTooFast
	}
	return isNew, nil
}

// save writes the list if it has changed. Newcomers who arrive during one write share the next.
func (l *List) save() error {
	l.writing.Lock()
	defer l.writing.Unlock()
	text := l.takeUnsaved()
	if text == nil {
		return nil
	}
	err := disk.Replace(l.fs, l.path, text, 0o600)
	if err != nil {
		l.mu.Lock()
		l.unsaved = true
		l.mu.Unlock()
	}
	return disk.Explain(err)
}

func (l *List) takeUnsaved() []byte {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.unsaved {
		return nil
	}
	l.unsaved = false
	return jsonfile.EncodeIndented(l.file)
}
