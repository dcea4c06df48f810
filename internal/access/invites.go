package access

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"time"
)

const (
	// maxInvites bounds the file. None is ever forgotten, or a setting could bring it back.
	maxInvites = 10000
	// returnPrefix tells a client to come with a fresh token, and without a name.
	returnPrefix = "RETURN-"
)

// ErrNoInvite marks a code that the list has never had.
var ErrNoInvite = errors.New("there is no such invite; `driftlandsd invite list` shows them")

// Terms are what is kept of an invite.
type Terms struct {
	ID       int64  `json:"id"` // what the log calls it
	CreatedT int64  `json:"createdT"`
	Standing bool   `json:"standing,omitzero"` // it is, or was, the standing one
	Uses     int64  `json:"uses,omitzero"`     // 0 for any number
	Used     int64  `json:"used"`
	ExpiresT int64  `json:"expiresT,omitzero"`
	Player   string `json:"player,omitzero"` // to whom it ties a new token
	Revoked  bool   `json:"revoked,omitzero"`
}

// A State says whether an invite lets anyone in, or why not.
type State string

// The states.
const (
	Usable   State = "open"
	Revoked  State = "revoked"
	Replaced State = "replaced"
	Spent    State = "spent"
	Expired  State = "expired"
)

// An Invite is one as it stands at some time.
type Invite struct {
	Code  string `json:"code"`
	State State  `json:"state"`
	Terms
}

// newCode has 80 random bits.
func newCode() string { return rand.Text()[:16] }

var generatedForm = regexp.MustCompile(`^[A-Z2-7]{16}$`)

// isGenerated reports whether code is an invite that newCode made. Nobody can guess such a code,
// so the limit on wrong guesses does not apply to it. The host can choose only a standing invite.
func (l *List) isGenerated(code string) bool {
	terms, found := l.file.Invites[code]
	return found && (!terms.Standing || code != l.chosen && generatedForm.MatchString(code))
}

func (l *List) stateOf(code string, now time.Time) State {
	switch terms := l.file.Invites[code]; {
	case terms.Revoked:
		return Revoked
	case terms.Standing && code != l.file.StandingInvite:
		return Replaced
	case terms.Uses > 0 && terms.Used >= terms.Uses:
		return Spent
	case terms.ExpiresT > 0 && now.Unix() >= terms.ExpiresT:
		return Expired
	}
	return Usable
}

func (l *List) invite(code string, now time.Time) Invite {
	return Invite{code, l.stateOf(code, now), l.file.Invites[code]}
}

func (l *List) add(code string, terms Terms, now time.Time) {
	terms.ID, terms.CreatedT = int64(len(l.file.Invites))+1, now.Unix()
	l.file.Invites[code], l.unsaved = terms, true
}

// stand never undoes what the operator did: a code that the list has keeps its terms.
func (l *List) stand(wanted string, now time.Time) {
	if terms := l.file.Invites[wanted]; terms.Revoked {
		l.log.Warn().Int64("inviteId", terms.ID).Msg("the invite in the settings was revoked, and stays so")
		wanted = ""
	}
	l.chosen = wanted
	code := cmp.Or(wanted, l.file.StandingInvite, newCode())
	if _, known := l.file.Invites[code]; !known {
		l.add(code, Terms{Standing: true}, now)
	}
	l.unsaved = l.unsaved || code != l.file.StandingInvite
	l.file.StandingInvite = code
}

// StandingInvite returns the code for the banner, or "" if it lets nobody in any more.
func (l *List) StandingInvite() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stateOf(l.file.StandingInvite, time.Now()) != Usable {
		return ""
	}
	return l.file.StandingInvite
}

// IsOpen reports whether a code would let a newcomer in.
func (l *List) IsOpen(code string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, found := l.file.Invites[code]
	return found && l.stateOf(code, now) == Usable
}

// Invites returns them all, oldest first.
func (l *List) Invites(now time.Time) (all []Invite) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for code := range l.file.Invites {
		all = append(all, l.invite(code, now))
	}
	slices.SortFunc(all, func(a, b Invite) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Create makes an invite on the Uses, ExpiresT and Player of terms. With
// replace, every other way to be that player ends now, not when the invite is used.
func (l *List) Create(terms Terms, replace bool, now time.Time) (Invite, error) {
	code := newCode()
	if terms.Player != "" {
		code, terms.Uses = returnPrefix+code, 1
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.file.Invites) >= maxInvites {
		return Invite{}, errors.New("this world has had its 10,000 invites; use one that is open, or name a new one with --invite")
	}
	if replace {
		l.retire(terms.Player)
	}
	l.add(code, terms, now)
	return l.invite(code, now), nil
}

func (l *List) retire(player string) {
	l.file.Tokens[player] = tie{Player: player} // the token that they began with
	for hash, tied := range l.file.Tokens {
		if tied.Player == player {
			l.file.Tokens[hash] = tie{Player: player, Retired: true}
		}
	}
	for code, terms := range l.file.Invites {
		if terms.Player == player && terms.Used == 0 {
			terms.Revoked = true
			l.file.Invites[code] = terms
		}
	}
}

// Revoke closes an invite for good. With nameOf, it also bans everyone whom the invite let in.
func (l *List) Revoke(code string, nameOf func(key string) string, now time.Time) (revoked Invite, banned []string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	terms, found := l.file.Invites[code]
	if !found {
		return Invite{}, nil, ErrNoInvite
	}
	terms.Revoked = true
	l.file.Invites[code] = terms
	l.unsaved = true
	for key, record := range l.file.Players {
		if nameOf != nil && record.Invite == code {
			l.setBanned(key, cmp.Or(nameOf(key), record.Name), true)
			banned = append(banned, key)
		}
	}
	slices.Sort(banned)
	return l.invite(code, now), banned, nil
}
