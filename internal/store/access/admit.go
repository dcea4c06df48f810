package access

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"maps"
	"time"

	"golang.org/x/time/rate"
)

const (
	// maxRecords is twice the number of players that a world can have.
	// Above it, the list forgets players who have no character and no restriction.
	maxRecords = 8192

	// Each limiter allows a burst of this size, and then one attempt a second.
	guessBurst = 20
	joinBurst  = 11 // the first join and ten more
)

var (
	// ErrNotInvited means that the token is unknown or retired, and no usable invite admits it.
	ErrNotInvited = errors.New("not invited")
	// ErrBanned means that the token belongs to a banned player.
	ErrBanned = errors.New("banned")
	// ErrTooFast means that a rate limit was reached. The client may try again later.
	ErrTooFast = errors.New("too many attempts")
	// ErrNoName means that the invite would admit a new player, who must give a name first. It has not been used.
	ErrNoName = errors.New("a new player needs a name")
)

// An ExplainedError is a refusal, with what the applicant is told of it. Message may be "".
type ExplainedError struct {
	error
	Message string
}

func (e ExplainedError) Unwrap() error { return e.error }

var closedInviteMessages = map[State]string{
	Expired: "This invite has expired. Ask the host for a new link.",
	Spent:   "This invite has been used up. Ask the host for a new link.",
}

// An Applicant is someone who asks to join.
type Applicant struct {
	Token   string
	Invite  string
	HasName bool
	Origin  string // of the page that has connected, or ""
}

// KeyOf returns a token's hash. The hash of a player's first token is that player's key.
func KeyOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}

// Admit returns the key of the token's player, or the reason why the token may not join. A player for whom hasPlayed
// is true needs no invite.
//
// A new player is saved before Admit returns. If the write fails, or ctx ends first, an invite with limited uses
// gives ErrNotSaved. An unlimited invite still admits the player, because it would admit them again after a restart.
func (l *List) Admit(
	ctx context.Context, applicant Applicant, hasPlayed func(key string) bool, now time.Time,
) (key string, err error) {
	key, isNew, mustSave, err := l.admitInMemory(applicant, hasPlayed, now)
	if !isNew && !mustSave {
		return key, err
	}
	if saveErr := l.Save(ctx); saveErr != nil {
		l.log.Error().Err(saveErr).Str("player", key).Msg("a newcomer is not on disk yet")
		if mustSave {
			return "", saveErr
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.unsavedTokens, KeyOf(applicant.Token))
	return key, err
}

// Recheck fails if the token has been retired, or its player banned, since Admit.
func (l *List) Recheck(token string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.playerOf(KeyOf(token), time.Now())
	return err
}

func (l *List) playerOf(hash string, now time.Time) (key string, err error) {
	binding := l.doc.Tokens[hash]
	key = cmp.Or(binding.Player, hash)
	switch {
	case binding.Retired:
		return "", ErrNotInvited
	case l.doc.Players[key].at(now).Banned:
		return "", ExplainedError{ErrBanned, l.doc.Players[key].BanMessage(now)}
	}
	return key, nil
}

// admitInMemory is the part of Admit that holds the mutex. isNew means that an invite was just redeemed.
// mustSave means that the token may not join until the list is on disk.
func (l *List) admitInMemory(
	applicant Applicant, hasPlayed func(string) bool, now time.Time,
) (key string, isNew, mustSave bool, err error) {
	hash := KeyOf(applicant.Token)
	l.mu.Lock()
	defer l.mu.Unlock()
	if key, err = l.playerOf(hash, now); err != nil {
		return "", false, false, err
	}
	l.reveal(applicant.Invite)
	if l.doc.Invites[applicant.Invite].Player == key && l.stateOf(applicant.Invite, now) == Usable {
		l.closeReturnInvites(key) // the player has opened their own link, and did not need it
	}
	if _, admitted := l.doc.Players[key]; !admitted && key == hash && !hasPlayed(key) {
		if key, err = l.redeem(applicant, now); err != nil {
			return "", false, false, err
		}
		isNew = true
		if len(l.doc.Players) > maxRecords {
			l.forgetPlayers(func(other string, r PlayerRecord) bool {
				return other != key && r.at(now) == Restrictions{} && !hasPlayed(other)
			})
		}
	}
	l.noteOrigin(hash, applicant.Origin)
	if l.joinLimiters[key] == nil {
		if len(l.joinLimiters) >= maxRecords {
			clear(l.joinLimiters)
		}
		l.joinLimiters[key] = rate.NewLimiter(1, joinBurst)
	}
	if !l.joinLimiters[key].AllowN(now, 1) {
		err = ErrTooFast
	}
	return key, isNew, l.unsavedTokens[hash], err
}

func (l *List) forgetPlayers(isUnneeded func(key string, r PlayerRecord) bool) {
	for key, record := range l.doc.Players {
		if isUnneeded(key, record) {
			delete(l.doc.Players, key)
			delete(l.doc.Origins, key)
		}
	}
}

// redeem uses an invite for an unknown token, and returns the key of the token's player.
func (l *List) redeem(applicant Applicant, now time.Time) (key string, err error) {
	hash, code := KeyOf(applicant.Token), applicant.Invite
	if err := l.checkInvite(code, now); err != nil {
		return "", err
	}
	terms := l.doc.Invites[code]
	key = cmp.Or(terms.Player, hash)
	switch {
	case l.doc.Players[key].at(now).Banned:
		return "", ExplainedError{ErrBanned, l.doc.Players[key].BanMessage(now)}
	case key != hash:
		l.doc.Tokens[hash] = tokenBinding{Player: key}
	case !applicant.HasName:
		return "", ErrNoName
	default:
		l.doc.Players[key] = PlayerRecord{Invite: code, AdmittedT: now.Unix()}
	}
	terms.Used++
	l.doc.Invites[code] = terms
	l.unsaved = true
	if terms.Player != "" {
		l.closeReturnInvites(terms.Player)
	}
	if terms.Uses > 0 {
		l.unsavedTokens[hash] = true
	}
	l.log.Info().Str("player", key).Int64("inviteId", terms.ID).Msg("invite used")
	return key, nil
}

// checkInvite fails unless a code is open, and slows down those who guess.
func (l *List) checkInvite(code string, now time.Time) error {
	if !l.isGenerated(code) && l.guessLimiter.TokensAt(now) < 1 {
		return ErrTooFast
	}
	if terms, found := l.doc.Invites[code]; !found || terms.CodeHidden || l.stateOf(code, now) != Usable {
		l.guessLimiter.AllowN(now, 1)
		return ExplainedError{ErrNotInvited, closedInviteMessages[l.stateOf(code, now)]}
	}
	return nil
}

// Records returns everyone who was admitted or restricted, by key, with the restrictions that hold now.
func (l *List) Records() map[string]PlayerRecord {
	l.mu.Lock()
	defer l.mu.Unlock()
	records := maps.Clone(l.doc.Players)
	for key, record := range records {
		record.Restrictions = record.at(time.Now())
		records[key] = record
	}
	return records
}

// SetName notes the name of a player who has a record.
func (l *List) SetName(key, name string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if record, found := l.doc.Players[key]; found && record.Name != name {
		record.Name = name
		l.doc.Players[key] = record
		l.unsaved = true
	}
}
