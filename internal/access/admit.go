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
	// maxRecords is twice the players that a world can have. Past it, those without a character are forgotten.
	maxRecords = 8192

	guessBurst = 20
	joinBurst  = 11 // the first join and ten more
)

var (
	// ErrNotInvited turns away a stranger.
	ErrNotInvited = errors.New("not invited")
	// ErrBanned turns away a banned player.
	ErrBanned = errors.New("banned")
	// ErrTooFast turns away someone who may try again later.
	ErrTooFast = errors.New("too many attempts")
)

// KeyOf returns a token's hash, which is the key of a player who begins with it.
func KeyOf(token string) string {
	sum := sha256.Sum256([]byte(token))
	return hex.EncodeToString(sum[:16])
}

// Admit returns the player whom a token stands for, or why it may not join. One
// who hasPlayed needs no invite. A newcomer is on disk before Admit returns. If
// the disk fails, or does not answer before ctx ends, an unlimited invite still
// lets them in, because it would let them in again after a restart.
func (l *List) Admit(ctx context.Context, token, invite string, hasPlayed func(key string) bool, now time.Time) (key string, err error) {
	hash := KeyOf(token)
	key, isNew, mustSave, err := l.decide(hash, invite, hasPlayed, now)
	if !isNew && !mustSave {
		return key, err
	}
	if problem := l.Save(ctx); problem != nil {
		l.log.Error().Err(problem).Str("player", key).Msg("a newcomer is not on disk yet")
		if mustSave {
			return "", problem
		}
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.pending, hash)
	return key, err
}

// Recheck says whether a token has been shut out since it was admitted.
func (l *List) Recheck(token string) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	_, err := l.playerOf(KeyOf(token))
	return err
}

func (l *List) playerOf(hash string) (key string, err error) {
	tied := l.file.Tokens[hash]
	switch key = cmp.Or(tied.Player, hash); {
	case tied.Retired:
		return "", ErrNotInvited
	case l.file.Players[key].Banned:
		return "", ErrBanned
	}
	return key, nil
}

func (l *List) decide(hash, code string, hasPlayed func(string) bool, now time.Time) (key string, isNew, mustSave bool, err error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if key, err = l.playerOf(hash); err != nil {
		return "", false, false, err
	}
	if _, admitted := l.file.Players[key]; !admitted && key == hash && !hasPlayed(key) {
		if key, err = l.spend(hash, code, now); err != nil {
			return "", false, false, err
		}
		if isNew = true; len(l.file.Players) > maxRecords {
			maps.DeleteFunc(l.file.Players, func(other string, r Record) bool { return other != key && !r.Banned && !hasPlayed(other) })
		}
	}
	if l.joins[key] == nil {
		if len(l.joins) >= maxRecords {
			clear(l.joins)
		}
		l.joins[key] = rate.NewLimiter(1, joinBurst)
	}
	if !l.joins[key].AllowN(now, 1) {
		err = ErrTooFast
	}
	return key, isNew, l.pending[hash], err
}

func (l *List) spend(hash, code string, now time.Time) (key string, err error) {
	terms, found := l.file.Invites[code]
	if !l.isGenerated(code) && l.guesses.TokensAt(now) < 1 {
		return "", ErrTooFast
	}
	switch key = cmp.Or(terms.Player, hash); {
	case !found || l.stateOf(code, now) != Usable:
		l.guesses.AllowN(now, 1)
		return "", ErrNotInvited
	case l.file.Players[key].Banned:
		return "", ErrBanned
	case key != hash:
		l.file.Tokens[hash] = tie{Player: key}
	default:
		l.file.Players[key] = Record{Invite: code, AdmittedT: now.Unix()}
	}
	terms.Used++
	if l.file.Invites[code], l.unsaved = terms, true; terms.Uses > 0 {
		l.pending[hash] = true
	}
	l.log.Info().Str("player", key).Int64("inviteId", terms.ID).Msg("invite used")
	return key, nil
}

// Records returns everyone who was admitted or banned, by key.
func (l *List) Records() map[string]Record {
	l.mu.Lock()
	defer l.mu.Unlock()
	return maps.Clone(l.file.Players)
}

// SetBanned bans a player, or lets them back.
func (l *List) SetBanned(key, name string, banned bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.setBanned(key, name, banned)
}

func (l *List) setBanned(key, name string, banned bool) {
	record := l.file.Players[key]
	record.Banned, record.Name = banned, name
	l.file.Players[key] = record
	l.unsaved = true
}
