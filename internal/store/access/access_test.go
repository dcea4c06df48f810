package access

import (
	"bytes"
	"context"
	"errors"
	"os"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
)

var now = time.Unix(1_800_000_000, 0)

type diskFile struct{ fs disk.FS }

func (diskFile) String() string            { return "/access.json" }
func (f diskFile) Read() ([]byte, error)   { return f.fs.ReadFile(f.String(), 1<<20) }
func (f diskFile) Write(text []byte) error { return disk.Replace(f.fs, f.String(), text, 0o600) }

func open(t *testing.T, fsys disk.FS, invite string) *List {
	t.Helper()
	l, err := Open(diskFile{fsys}, invite, zerolog.Nop())
	if err != nil {
		t.Fatal(err)
	}
	return l
}

func admit(l *List, token, invite string, hasPlayed bool, at time.Time) error {
	_, err := l.Admit(context.Background(), Applicant{Token: token, Invite: invite, HasName: true}, func(string) bool { return hasPlayed }, at)
	return err
}

func want(t *testing.T, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestAKeyIsTheStartOfItsTokensSHA256(t *testing.T) {
	if got := KeyOf("abc"); got != "ba7816bf8f01cfea414140de5dae2223" {
		t.Error(got)
	}
}

func TestAHelloWithoutANameChecksAnInviteButDoesNotUseIt(t *testing.T) {
	l := open(t, disktest.New(), "")
	invite := l.StandingInvite()
	nameless := func(code string) error {
		_, err := l.Admit(t.Context(), Applicant{Token: "ada", Invite: code}, func(string) bool { return false }, now)
		return err
	}
	want(t, nameless("wrong"), ErrNotInvited)
	want(t, nameless(invite), ErrNoName)
	want(t, admit(l, "ada", "", false, now), ErrNotInvited)
}

func TestTheInviteIsMadeOnceAndAnAdmissionOutlivesIt(t *testing.T) {
	d := disktest.New()
	invite := open(t, d, "").StandingInvite()
	l := open(t, d, "")
	want(t, admit(l, "ada", "", false, now), ErrNotInvited)
	want(t, admit(l, "ada", invite, false, now), nil)

	open(t, d, "another-code")
	l = open(t, d, "")
	want(t, admit(l, "ada", "", false, now), nil)
	want(t, admit(l, "bo", invite, false, now), ErrNotInvited)
	want(t, admit(l, "bo", "another-code", false, now), nil)
	want(t, admit(l, "cy", "", true, now), nil)
}

func TestWrongGuessesBlockOnlyNewPlayersAndOnlyForAWhile(t *testing.T) {
	l := open(t, disktest.New(), "the-invite")
	want(t, admit(l, "ada", "the-invite", false, now), nil)
	for range guessBurst {
		want(t, admit(l, "eve", "a-guess", false, now), ErrNotInvited)
	}
	want(t, admit(l, "bo", "the-invite", false, now), ErrTooFast)
	want(t, admit(l, "ada", "", false, now), nil)
	want(t, admit(l, "bo", "the-invite", false, now.Add(time.Second)), nil)
}

func TestTheGuessLimitAppliesOnlyToACodeThatTheHostChose(t *testing.T) {
	for setting, wantErr := range map[string]error{"": nil, "the-invite": ErrTooFast, "DRIFTLANDSFRIEND": ErrTooFast} {
		l := open(t, disktest.New(), setting)
		made := create(t, l, InviteTerms{Uses: 1}, false)
		for range guessBurst {
			want(t, admit(l, "eve", "a-guess", false, now), ErrNotInvited)
		}
		want(t, admit(l, "ada", l.StandingInvite(), false, now), wantErr)
		want(t, admit(l, "bo", made, false, now), nil)
		want(t, admit(l, "cy", made, false, now), ErrNotInvited)
	}
}

func TestOnePlayerMayRejoinTenTimesInABurst(t *testing.T) {
	l := open(t, disktest.New(), "")
	for range 1 + 10 {
		want(t, admit(l, "ada", "", true, now), nil)
	}
	want(t, admit(l, "ada", "", true, now), ErrTooFast)
	want(t, admit(l, "bo", "", true, now), nil)
}

func TestAnUnlimitedInviteAdmitsPlayersWhileTheDiskIsFull(t *testing.T) {
	d := disktest.New()
	l := open(t, d, "the-invite")
	d.Intercept(func(disktest.Op) error { return syscall.ENOSPC })
	want(t, admit(l, "ada", "the-invite", false, now), nil)
	d.Intercept(nil)
	want(t, admit(l, "bo", "the-invite", false, now), nil)
	want(t, admit(open(t, d, ""), "ada", "", false, now), nil)
}

func TestFormatOneOpensAndADamagedListIsRefused(t *testing.T) {
	text, err := os.ReadFile("testdata/format-1.json")
	want(t, err, nil)
	d := disktest.New()
	want(t, disk.Replace(d, "/access.json", text, 0o600), nil)
	l := open(t, d, "")
	want(t, admit(l, "fixture-token-of-mira-0001", "", false, now), nil)
	want(t, admit(l, "bo", "FIXTUREINVITE234", false, now), nil)
	want(t, admit(l, "fixture-token-of-mira-0002", "", true, now), ErrNotInvited)
	want(t, admit(l, "fixture-token-of-tove-0001", "", true, now), ErrBanned)
	want(t, admit(l, "cy", "FIXTUREREVOKED23", false, now), ErrNotInvited)
	wantPlayer(t, l, "fixture-token-of-mira-0003", "", KeyOf("fixture-token-of-mira-0001"))

	want(t, disk.Replace(d, "/access.json", text[:40], 0o600), nil)
	_, err = Open(diskFile{d}, "", zerolog.Nop())
	if err == nil || !strings.Contains(err.Error(), "access.json, line 3") {
		t.Error(err)
	}
	nullID := bytes.Replace(text, []byte(`"id": 1`), []byte(`"id": null`), 1)
	want(t, disk.Replace(d, "/access.json", nullID, 0o600), nil)
	_, err = Open(diskFile{d}, "", zerolog.Nop())
	if err == nil || strings.Contains(err.Error(), "FIXTURE") || !strings.Contains(err.Error(), "afresh") {
		t.Error(err)
	}
	want(t, disk.Replace(d, "/access.json", []byte(`{"bans":[],"accessFormatVersion":4}`), 0o600), nil)
	_, err = Open(diskFile{d}, "", zerolog.Nop())
	if err == nil || !strings.Contains(err.Error(), "run the newer") {
		t.Error(err)
	}
}
