package access

import (
	"context"
	"crypto/rand"
	"crypto/subtle"
	"encoding/base64"
	"errors"
	"strings"
	"time"
	"unicode/utf8"

	"golang.org/x/crypto/argon2"
	"golang.org/x/text/unicode/norm"
	"golang.org/x/time/rate"
)

const (
	minPassphraseLength, maxPassphraseLength = 10, 200
	// Each player has a burst of attempts to use or set a passphrase, and then one in each interval.
	passphraseBurst, passphraseInterval = 6, 30 * time.Second

	// These are the least parameters that OWASP recommends, so that a Raspberry Pi can afford them.
	argonPasses, argonKiB, argonBytes = 2, 19 << 10, 32
	// hashPrefix begins a hash in the PHC string format. No other parameters are read, as a list may come from anyone.
	hashPrefix = "$argon2id$v=19$m=19456,t=2,p=1$"
)

// hashingSlots bounds the memory and the processors that passphrases take.
var hashingSlots = make(chan struct{}, 2)

// ErrPassphraseLength is for a passphrase that is being set.
var ErrPassphraseLength = errors.New("a passphrase has 10 to 200 characters")

var (
	errNoPassphrase    = ExplainedError{ErrNotInvited, "Nobody of that name has set a passphrase. Check the name, or ask the host for a return link."}
	errWrongPassphrase = ExplainedError{ErrNotInvited, "That passphrase is wrong."}
	errTooManyGuesses  = ExplainedError{ErrNotInvited, "That was too many attempts for this character. Wait half a minute."}
	errTokenInUse      = ExplainedError{ErrNotInvited, "A passphrase needs a token that no other character has."}
)

// normalized makes a passphrase the same on every keyboard.
func normalized(passphrase string) string { return norm.NFKC.String(strings.TrimSpace(passphrase)) }

// hashPassphrase waits for a slot, and gives ErrTooFast if ctx ends first. The salt is in base64.
func hashPassphrase(ctx context.Context, passphrase, salt string) (string, error) {
	select {
	case hashingSlots <- struct{}{}:
		defer func() { <-hashingSlots }()
	case <-ctx.Done():
		return "", ErrTooFast
	}
	saltBytes, _ := base64.RawStdEncoding.DecodeString(salt) // a damaged hash then matches nothing
	sum := argon2.IDKey([]byte(normalized(passphrase)), saltBytes, argonPasses, argonKiB, 1, argonBytes)
	return hashPrefix + salt + "$" + base64.RawStdEncoding.EncodeToString(sum), nil
}

func (l *List) allowPassphraseAttempt(player string, now time.Time) bool {
	if l.passphraseLimiters[player] == nil {
		l.passphraseLimiters[player] = rate.NewLimiter(rate.Every(passphraseInterval), passphraseBurst)
	}
	return l.passphraseLimiters[player].AllowN(now, 1)
}

// SetPassphrase sets the passphrase of the player who has joined with a token, and saves the list.
func (l *List) SetPassphrase(ctx context.Context, token, passphrase string, now time.Time) error {
	if n := utf8.RuneCountInString(normalized(passphrase)); n < minPassphraseLength || n > maxPassphraseLength {
		return ErrPassphraseLength
	}
	// The token is checked after the hashing too, so that a thief who is shut out meanwhile leaves no passphrase behind.
	asPlayer := func(work func(player string) error) error {
		l.mu.Lock()
		defer l.mu.Unlock()
		player, err := l.playerOf(KeyOf(token), now)
		if err != nil {
			return err
		}
		return work(player)
	}
	err := asPlayer(func(player string) error {
		if !l.allowPassphraseAttempt("setting "+player, now) { // apart from guesses, which anyone can make
			return ErrTooFast
		}
		return nil
	})
	if err != nil {
		return err
	}
	salt := make([]byte, 16)
	_, _ = rand.Read(salt) // it never fails
	hash, err := hashPassphrase(ctx, passphrase, base64.RawStdEncoding.EncodeToString(salt))
	if err != nil {
		return err
	}
	err = asPlayer(func(player string) error {
		setIn(&l.doc.Passphrases, player, hash)
		l.unsaved = true
		return nil
	})
	if err != nil {
		return err
	}
	return l.Save(ctx)
}

// setIn makes the map if there is none, because the file leaves an empty one out.
func setIn[V any](m *map[string]V, key string, value V) {
	if *m == nil {
		*m = map[string]V{}
	}
	(*m)[key] = value
}

// BindByPassphrase makes the applicant's token a further one of a player, so that Admit then lets it in. It needs an
// open invite, and uses none up. player is "" if nobody has the name that was given.
func (l *List) BindByPassphrase(
	ctx context.Context, applicant Applicant, player, passphrase string, hasPlayed func(key string) bool, now time.Time,
) error {
	stored, err := l.beginGuess(applicant, player, hasPlayed, now)
	if stored == "" {
		return err
	}
	salt, _, _ := strings.Cut(strings.TrimPrefix(stored, hashPrefix), "$")
	guess, err := hashPassphrase(ctx, passphrase, salt)
	if err != nil {
		return err
	}

	l.mu.Lock()
	defer l.mu.Unlock()
	// The passphrase is read again, because the host may have cleared it meanwhile.
	if subtle.ConstantTimeCompare([]byte(guess), []byte(l.doc.Passphrases[player])) == 0 {
		return errWrongPassphrase
	}
	if record := l.doc.Players[player]; record.at(now).Banned {
		return ExplainedError{ErrBanned, record.BanMessage(now)}
	}
	hash := KeyOf(applicant.Token)
	if _, isBound := l.doc.Tokens[hash]; !isBound {
		l.doc.Tokens[hash] = tokenBinding{Player: player}
		l.unsaved = true
		l.unsavedTokens[hash] = true
		l.log.Info().Str("player", player).Msg("passphrase used")
	}
	return nil
}

// beginGuess returns the stored hash to compare with, or "" and nil if the token is the player's already.
func (l *List) beginGuess(applicant Applicant, player string, hasPlayed func(string) bool, now time.Time) (string, error) {
	hash := KeyOf(applicant.Token)
	l.mu.Lock()
	defer l.mu.Unlock()
	owner, err := l.playerOf(hash, now)
	if _, isAdmitted := l.doc.Players[owner]; err != nil || owner == player {
		return "", err
	} else if isAdmitted || owner != hash || hasPlayed(owner) {
		return "", errTokenInUse
	}
	l.reveal(applicant.Invite)
	switch err := l.checkInvite(applicant.Invite, now); {
	case err != nil:
		return "", err
	case l.doc.Passphrases[player] == "":
		return "", errNoPassphrase
	case !l.allowPassphraseAttempt(player, now):
		return "", errTooManyGuesses
	}
	return l.doc.Passphrases[player], nil
}
