package access

import (
	"bytes"
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/disk/disktest"
)

func addCoHost(t *testing.T, l *List, name string, at time.Time) string {
	t.Helper()
	key, err := l.AddCoHost(name, false, at)
	want(t, err, nil)
	return key
}

func wantRemoval(t *testing.T, l *List, name, text string) {
	t.Helper()
	if removal, err := l.RemoveCoHost(name, now); err != nil || fmt.Sprint(removal) != text {
		t.Errorf("got %v and %v, want %s", removal, err, text)
	}
}

func TestOnlyAKeysHashIsStored(t *testing.T) {
	d := disktest.New()
	l := open(t, d, "")
	key := addCoHost(t, l, "Kim", now)
	want(t, l.Save(t.Context()), nil)
	if text := string(l.Text()); strings.Contains(text, key) {
		t.Error(text)
	}
	l = open(t, d, "")
	for tried, name := range map[string]string{key: "Kim", hashOfKey(key): "", "": "", l.StandingInvite(): ""} {
		if got, found := l.CoHostWithKey(tried); got.Name != name || found != (name != "") {
			t.Errorf("%q is the key of %q", tried, got.Name)
		}
	}
	if _, err := l.AddCoHost("KIM", false, now); err == nil {
		t.Error("two co-hosts have one name")
	}
}

func TestRemovingACoHostEndsTheirKeyAndTheirInvitesAndNamesWhomTheyRelinked(t *testing.T) {
	l := open(t, disktest.New(), "")
	key := addCoHost(t, l, "Kim", now)
	addCoHost(t, l, "Lee", now)
	kims := create(t, l, InviteTerms{CoHost: "Kim"}, false)
	unused := create(t, l, InviteTerms{CoHost: "Kim", Player: "ada"}, false)
	used := create(t, l, InviteTerms{CoHost: "Kim", Player: "bo"}, false)
	create(t, l, InviteTerms{CoHost: "Kim", Player: "cy"}, true)
	lees := create(t, l, InviteTerms{CoHost: "Lee"}, false)
	want(t, admit(l, "a new browser", used, false, now), nil)

	wantRemoval(t, l, "kim", "{Kim false [2 3 5] [bo cy]}")
	if _, found := l.CoHostWithKey(key); found {
		t.Error("the key still works")
	}
	want(t, admit(l, "di", kims, false, now), ErrNotInvited)
	want(t, admit(l, "di", unused, false, now), ErrNotInvited)
	want(t, admit(l, "di", lees, false, now), nil)
	_, err := l.Create(InviteTerms{CoHost: "Kim"}, false, now)
	want(t, err, ErrNoCoHost)

	addCoHost(t, l, "Kim", now.Add(time.Hour))
	wantRemoval(t, l, "Kim", "{Kim false [] []}")
}

// Invites are never deleted, so that could not be taken back.
func TestACoHostCannotUseUpTheHostsInvites(t *testing.T) {
	l := open(t, disktest.New(), "")
	addCoHost(t, l, "Kim", now)
	var err error
	for err == nil {
		_, err = l.Create(InviteTerms{CoHost: "Kim"}, false, now)
	}
	want(t, err, ErrOnlyHostMayInvite)
	_, err = l.Create(InviteTerms{}, false, now)
	want(t, err, nil)
}

func TestFormatTwoOpensAndIsWrittenBackWithNothingLost(t *testing.T) {
	text, err := os.ReadFile("testdata/format-2.json")
	want(t, err, nil)
	d := disktest.New()
	want(t, disk.Replace(d, "/access.json", text, 0o600), nil)
	l := open(t, d, "")
	l.unsaved = true
	want(t, l.Save(t.Context()), nil)
	text = bytes.Replace(text, []byte(`"accessFormatVersion": 2`), []byte(`"accessFormatVersion": 3`), 1)
	kim, _ := l.CoHostWithKey("FIXTUREKEYOFKIM234567ABCDE")
	if !bytes.Equal(l.Text(), text) || kim.Name != "Kim" || kim.ReadOnly {
		t.Errorf("the list is\n%s", l.Text())
	}
	wantRemoval(t, l, "Kim", "{Kim false [2 3] ["+KeyOf("fixture-token-of-mira-0001")+"]}")
}
