// Package access decides who may join a world, and remembers it in the world's
// access list. Any goroutine but the loop's may ask. It knows nothing of the game.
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

	"driftlands/internal/disk"
	"driftlands/internal/jsonfile"
)

const formatVersion = 1

type file struct {
	AccessFormatVersion int64             `json:"accessFormatVersion" min:"1" max:"1"`
	StandingInvite      string            `json:"standingInvite"`
	Invites             map[string]Terms  `json:"invites"` // by code
	Players             map[string]Record `json:"players"` // by key
	Tokens              map[string]tie    `json:"tokens"`  // by KeyOf; any other token stands for that key
}

// A Record is what the list knows of a player.
type Record struct {
	Invite    string `json:"invite,omitzero"` // the code that let them in
	AdmittedT int64  `json:"admittedT,omitzero"`
	Banned    bool   `json:"banned,omitzero"`
	// Name is theirs at the time of a ban, as a restore may take them out of the save.
	Name string `json:"name,omitzero"`
}

type tie struct {
	Player  string `json:"player"`
	Retired bool   `json:"retired,omitzero"`
}

// A List is one world's access list. A change is in force at once, and is on disk after the next Save.
type List struct {
	// IsNew says that there was no file.
	IsNew bool

	home File
	log  zerolog.Logger

	mu      sync.Mutex // never held while writing, so known players wait for no disk
	file    file
	chosen  string // the standing invite, if it came from the settings
	unsaved bool
	problem string
	began   time.Time       // of the write in progress, or zero
	pending map[string]bool // tokens that have spent a counted invite, which is not on disk yet
	guesses *rate.Limiter
	joins   map[string]*rate.Limiter

	writing chan struct{} // holds a value during a write
}

// Read returns the list in a file, or an empty one. It writes nothing.
func Read(home File, log zerolog.Logger) (*List, error) {
	l := &List{
		home:    home,
		log:     log,
		pending: map[string]bool{},
		guesses: rate.NewLimiter(1, guessBurst),
		joins:   map[string]*rate.Limiter{},
		writing: make(chan struct{}, 1),
	}
	raw, err := home.Read()
	if errors.Is(err, fs.ErrNotExist) {
		l.IsNew = true
		l.file = file{formatVersion, "", map[string]Terms{}, map[string]Record{}, map[string]tie{}}
	} else if err != nil {
		return nil, fmt.Errorf("reading the access list: %w", disk.Explain(err))
	} else if err := l.decode(raw); err != nil {
		return nil, err
	}
	return l, nil
}

// Open is Read for a server, which has a standing invite. One other than "" replaces the stored one.
func Open(home File, standingInvite string, log zerolog.Logger) (*List, error) {
	l, err := Read(home, log)
	if err != nil {
		return nil, err
	}
	l.stand(standingInvite, time.Now())
	return l, l.Save(context.Background())
}

func (l *List) decode(raw []byte) error {
	path := l.home.String()
	f, err := jsonfile.New(path, raw)
	if err != nil {
		return err
	}
	var versioned struct {
		Version int64 `json:"accessFormatVersion"`
	}
	if json.Unmarshal(f.Text, &versioned) == nil && versioned.Version > formatVersion {
		return fmt.Errorf("%s has accessFormatVersion %d and this server has %d; run the newer driftlandsd that wrote it", path, versioned.Version, formatVersion)
	}
	if err := f.Decode(&l.file); err != nil {
		// The place is named by its line alone, because the keys on the way to it may be invites.
		place, _, _ := strings.Cut(strings.TrimPrefix(err.Error(), path), ":")
		return fmt.Errorf("%s%s is damaged, and going on without it would forget the bans. Mend it, or move it away to begin afresh: "+
			"everyone in the world can then join, but bans, invites and relinked tokens are gone", path, place)
	}
	return nil
}

// IsBlank reports whether a list is so far gone, as when it is zeroed, that it holds no ban to mend.
func IsBlank(home File) bool {
	raw, err := home.Read()
	f, _ := jsonfile.New(home.String(), raw)
	return err == nil && !bytes.Contains(f.Text, []byte(`"invites"`)) && !bytes.Contains(f.Text, []byte(`"players"`))
}
