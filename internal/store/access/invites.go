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
	// maxInvites bounds the file. Invites are never deleted, because a setting could then bring a revoked code back.
	maxInvites = 10000
	// reservedInvites are the last of those, which only the host may make.
	reservedInvites = 1000
	// returnPrefix marks a return invite, which binds a new token to an existing player.
	// A client that sees the prefix joins with a new token and no name.
	returnPrefix = "RETURN-"
	// returnLifetime is how long a return invite lasts, unless its maker says otherwise.
	returnLifetime = 7 * 24 * time.Hour
)

// ErrNoInvite means that the list has no invite with that code.
var ErrNoInvite = errors.New("there is no such invite; `driftlandsd invite list` shows them")

// ErrOnlyHostMayInvite keeps a co-host from using up a world's invites, which could not be taken back.
var ErrOnlyHostMayInvite = errors.New("this world has so many invites that only the host can make more")

// InviteTerms are the stored fields of an invite, apart from its code.
type InviteTerms struct {
	ID       int64  `json:"id" show:"cohost"` // identifies the invite in the log, as the code is a secret
	CreatedT int64  `json:"createdT" show:"cohost"`
	Standing bool   `json:"standing,omitzero" show:"cohost"` // this is or was the standing invite
	Uses     int64  `json:"uses,omitzero" show:"cohost"`     // the limit on Used, or 0 for no limit
	Used     int64  `json:"used" show:"cohost"`
	ExpiresT int64  `json:"expiresT,omitzero" show:"cohost"`
	Player   string `json:"player,omitzero" show:"cohost"` // for a return invite, the key of the player
	Revoked  bool   `json:"revoked,omitzero" show:"cohost"`
	// CoHost is who made the invite, unless the host did.
	// ReplacedTokens is set if the invite shut the player's browsers out, and is a co-host's.
	CoHost         string `json:"coHost,omitzero" show:"cohost"`
	ReplacedTokens bool   `json:"replacedTokens,omitzero" show:"cohost"`
	// CodeHidden is set if the invite came from an archive, and is stored under a key that is not its code.
	CodeHidden bool `json:"codeHidden,omitzero" show:"cohost"`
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

// An Invite is a code with its terms, and its state at the time of the call that returned it.
type Invite struct {
	Code  string `json:"code" show:"cohost"`
	State State  `json:"state" show:"cohost"`
	InviteTerms
}

// newCode returns an invite code with 80 random bits.
func newCode() string { return rand.Text()[:16] }

var generatedPattern = regexp.MustCompile(`^(` + returnPrefix + `)?[A-Z2-7]{16}$`)

// isGenerated reports whether code is an invite that newCode made. Nobody can guess such a code,
// so the limit on wrong guesses does not apply to it. The host can choose only a standing invite.
func (l *List) isGenerated(code string) bool {
	terms, found := l.doc.Invites[code]
	return found && generatedPattern.MatchString(code) && (!terms.Standing || code != l.configuredInvite)
}

func (l *List) stateOf(code string, now time.Time) State {
	switch terms := l.doc.Invites[code]; {
	case terms.Revoked:
		return Revoked
	case terms.Standing && code != l.doc.StandingInvite:
		return Replaced
	case terms.Uses > 0 && terms.Used >= terms.Uses:
		return Spent
	case terms.ExpiresT > 0 && now.Unix() >= terms.ExpiresT:
		return Expired
	}
	return Usable
}

func (l *List) invite(code string, now time.Time) Invite {
	return Invite{code, l.stateOf(code, now), l.doc.Invites[code]}
}

func (l *List) add(code string, terms InviteTerms, now time.Time) {
	terms.ID = int64(len(l.doc.Invites)) + 1
	terms.CreatedT = now.Unix()
	l.doc.Invites[code] = terms
	l.unsaved = true
}

// SetStandingInvite picks the wanted code, or else the stored code, or else a new code. A code that is already in the
// list keeps its terms, so a setting cannot undo a revocation or lift a limit.
func (l *List) SetStandingInvite(wanted string, now time.Time) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reveal(wanted)
	if terms := l.doc.Invites[wanted]; terms.Revoked {
		l.log.Warn().Int64("inviteId", terms.ID).Msg("the invite in the settings was revoked, and stays so")
		wanted = ""
	}
	l.configuredInvite = wanted
	code := cmp.Or(wanted, l.doc.StandingInvite, newCode())
	if _, known := l.doc.Invites[code]; !known {
		l.add(code, InviteTerms{Standing: true}, now)
	}
	l.unsaved = l.unsaved || code != l.doc.StandingInvite
	l.doc.StandingInvite = code
}

// StandingInvite returns the code that the server prints at its start, or "" if that code is no longer usable.
func (l *List) StandingInvite() string {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.stateOf(l.doc.StandingInvite, time.Now()) != Usable {
		return ""
	}
	return l.doc.StandingInvite
}

// IsUsable reports whether a code would let a newcomer in.
func (l *List) IsUsable(code string, now time.Time) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, found := l.doc.Invites[code]
	return found && l.stateOf(code, now) == Usable
}

// Invites returns every invite, oldest first.
func (l *List) Invites(now time.Time) (all []Invite) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for code := range l.doc.Invites {
		all = append(all, l.invite(code, now))
	}
	slices.SortFunc(all, func(a, b Invite) int { return cmp.Compare(a.ID, b.ID) })
	return all
}

// Create adds an invite with the Uses, ExpiresT, Player and CoHost of terms. With replace, it also retires all
// that lets that player in. That happens now, and not when the new invite is used.
func (l *List) Create(terms InviteTerms, replace bool, now time.Time) (Invite, error) {
	code := newCode()
	if terms.Player != "" {
		code = returnPrefix + code
		terms.Uses = 1
		terms.ExpiresT = cmp.Or(terms.ExpiresT, now.Add(returnLifetime).Unix())
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.doc.Invites) >= maxInvites {
		return Invite{}, errors.New("this world has reached the limit of 10,000 invites; " +
			"use an invite that is still open, or set a new standing invite with --invite")
	}
	if terms.CoHost != "" && len(l.doc.Invites) >= maxInvites-reservedInvites {
		return Invite{}, ErrOnlyHostMayInvite
	}
	if terms.CoHost != "" && l.findCoHost(terms.CoHost) == "" {
		return Invite{}, ErrNoCoHost // they were removed during their request
	}
	if replace {
		terms.ReplacedTokens = terms.CoHost != ""
		l.retireCredentials(terms.Player)
	}
	l.add(code, terms, now)
	return l.invite(code, now), nil
}

// retireCredentials retires all of a player's tokens, clears their passphrase, and revokes their unused return invites.
func (l *List) retireCredentials(player string) {
	delete(l.doc.Passphrases, player)
	l.doc.Tokens[player] = tokenBinding{Player: player} // their first token, whose hash is their key
	for hash, binding := range l.doc.Tokens {
		if binding.Player == player {
			l.doc.Tokens[hash] = tokenBinding{Player: player, Retired: true}
		}
	}
	l.closeReturnInvites(player)
}

// closeReturnInvites revokes a player's unused return invites.
func (l *List) closeReturnInvites(player string) {
	for code, terms := range l.doc.Invites {
		if terms.Player == player && terms.Used == 0 {
			terms.Revoked = true
			l.doc.Invites[code] = terms
			l.unsaved = true
		}
	}
}

// CloseInviteOf revokes the invite that a player came by, if that is still open. If it was the standing
// invite, a new one takes its place. It returns the id of the closed invite or 0, and the new code or "".
func (l *List) CloseInviteOf(player string, now time.Time) (closedID int64, newStanding string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	code := l.doc.Players[player].Invite
	if old := l.doc.Invites[code]; old.CodeHidden && old.Standing && !old.Revoked && !l.isGenerated(l.doc.StandingInvite) {
		code = l.doc.StandingInvite // an archive left the code out, and the host may have chosen the same one again
	}
	terms, found := l.doc.Invites[code]
	if !found || l.stateOf(code, now) != Usable {
		return 0, ""
	}
	terms.Revoked = true
	l.doc.Invites[code] = terms
	l.unsaved = true
	if code == l.doc.StandingInvite && len(l.doc.Invites) < maxInvites-reservedInvites {
		newStanding = newCode()
		l.add(newStanding, InviteTerms{Standing: true}, now)
		l.doc.StandingInvite = newStanding
	}
	return terms.ID, newStanding
}

// Revoke closes an invite permanently. If nameOf is not nil, Revoke also bans every player whom the invite admitted,
// and returns their keys.
func (l *List) Revoke(
	code string, nameOf func(key string) string, now time.Time,
) (revoked Invite, banned []string, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.reveal(code)
	terms, found := l.doc.Invites[code]
	if !found {
		return Invite{}, nil, ErrNoInvite
	}
	terms.Revoked = true
	l.doc.Invites[code] = terms
	l.unsaved = true
	for key, record := range l.doc.Players {
		if nameOf != nil && record.Invite == code {
			l.restrict(key, cmp.Or(nameOf(key), record.Name), func(r *Restrictions) { r.Ban(0, r.at(now).BanReason) })
			banned = append(banned, key)
		}
	}
	slices.Sort(banned)
	return l.invite(code, now), banned, nil
}
