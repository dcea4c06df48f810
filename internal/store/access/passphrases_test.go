package access

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"driftlands/internal/base/disk/disktest"
)

const passphrase = "möwen am pier"

func guess(l *List, token, invite, passphrase string, at time.Time) error {
	applicant := Applicant{Token: token, Invite: invite, HasName: true}
	return l.BindByPassphrase(context.Background(), applicant, KeyOf("ada"), passphrase, func(string) bool { return false }, at)
}

func TestAPassphraseIsStoredAsAHashAndNeedsAnInviteAndAFreshToken(t *testing.T) {
	d := disktest.New()
	l := open(t, d, "the-invite")
	wantPlayer(t, l, "ada", "the-invite", KeyOf("ada"))
	wantPlayer(t, l, "bo", "the-invite", KeyOf("bo"))
	want(t, guess(l, "new", "the-invite", passphrase, now), errNoPassphrase)
	want(t, l.SetPassphrase(t.Context(), "ada", "  ninechars  ", now), ErrPassphraseLength)
	want(t, l.SetPassphrase(t.Context(), "ada", passphrase, now), nil)
	if text, _ := (diskFile{d}).Read(); !strings.Contains(string(text), "$argon2id$") || strings.Contains(string(text), "am pier") {
		t.Errorf("the file is %s", text)
	}

	l = open(t, d, "")
	want(t, guess(l, "new", "no-invite", passphrase, now), ErrNotInvited)
	want(t, guess(l, "bo", "the-invite", passphrase, now), errTokenInUse)
	want(t, guess(l, "new", "the-invite", "Möwen am pier", now), errWrongPassphrase)
	want(t, guess(l, "new", "the-invite", "mo\u0308wen am pier ", now), nil)
	wantPlayer(t, l, "new", "", KeyOf("ada"))

	create(t, l, InviteTerms{Player: KeyOf("ada"), Uses: 1}, true)
	want(t, guess(l, "newer", "the-invite", passphrase, now), errNoPassphrase)
	want(t, l.SetPassphrase(t.Context(), "new", passphrase, now), ErrNotInvited)
}

func TestWrongPassphrasesAreSlowedAndABanHolds(t *testing.T) {
	l := open(t, disktest.New(), "the-invite")
	wantPlayer(t, l, "ada", "the-invite", KeyOf("ada"))
	want(t, l.SetPassphrase(t.Context(), "ada", passphrase, now), nil)
	for range passphraseBurst {
		want(t, guess(l, "new", "the-invite", "not this one", now), errWrongPassphrase)
	}
	want(t, guess(l, "new", "the-invite", passphrase, now), errTooManyGuesses)

	l.doc.Players[KeyOf("ada")] = PlayerRecord{Restrictions: Restrictions{Banned: true}}
	want(t, guess(l, "new", "the-invite", passphrase, now.Add(passphraseInterval)), ErrBanned)
}

func TestLeavingAnAddressRetiresOnlyWhatWasUsedThere(t *testing.T) {
	l := open(t, disktest.New(), "the-invite")
	origins := map[string][]string{
		"away":    {"https://203.0.113.7"},
		"plain":   {"http://203.0.113.7:7780"},
		"roaming": {"http://192.168.1.2:7780", "https://203.0.113.7:443"},
		"lan":     {"http://192.168.1.2:7780"},
		"named":   {"https://play.example.org"},
		"bot":     {""},
	}
	for token, used := range origins {
		for _, origin := range used {
			applicant := Applicant{Token: token, Invite: "the-invite", HasName: true, Origin: origin}
			_, err := l.Admit(t.Context(), applicant, func(string) bool { return false }, now)
			want(t, err, nil)
		}
		key, err := l.AddCoHost(token, false, now)
		want(t, err, nil)
		l.NoteCoHostOrigin(key, used[len(used)-1])
	}
	retired := l.LeaveAddress("https://203.0.113.7/", "https://203.0.113.8/", nil, now)
	exposed := []string{"away", "plain", "roaming"}
	if !slices.Equal(retired.CoHosts, exposed) {
		t.Errorf("the retired co-hosts are %q", retired.CoHosts)
	}
	for token := range origins {
		if isRetired := l.Recheck(token) != nil; isRetired != slices.Contains(exposed, token) {
			t.Errorf("%s is retired: %v", token, isRetired)
		}
	}
	want(t, admit(l, "new", "the-invite", false, now), ErrNotInvited)
	want(t, admit(l, "new", l.StandingInvite(), false, now), nil)
}
