package access

import (
	"bytes"
	"os"
	"testing"

	"driftlands/internal/base/disk/disktest"
)

func readFixture(t *testing.T, name string) []byte {
	text, err := os.ReadFile("testdata/" + name)
	want(t, err, nil)
	return text
}

func TestAListForAnArchiveHasNoCodeAndIsFormatThree(t *testing.T) {
	archived := readFixture(t, "format-3.json")
	for _, name := range []string{"format-2.json", "format-3.json"} {
		got, err := WithoutCodes(readFixture(t, name))
		if err != nil || !bytes.Equal(got, archived) || bytes.Contains(got, []byte("FIXTURE")) {
			t.Errorf("%s gives %s, %v", name, got, err)
		}
	}
}

func TestOnlyGeneratedInvitesWorkAfterARestore(t *testing.T) {
	d := disktest.New()
	want(t, diskFile{d}.Write(readFixture(t, "format-3.json")), nil)
	l := open(t, d, "")
	for _, invite := range l.Invites(now) {
		if invite.CodeHidden { // what the finder of an archive has
			want(t, admit(l, "finder", invite.Code, false, now), ErrNotInvited)
		}
	}
	want(t, admit(l, "a", "FIXTUREINVITE234", false, now), ErrNotInvited)
	want(t, admit(l, "b", l.StandingInvite(), false, now), nil)
	want(t, admit(l, "c", "FIXTURECOHOST234", false, now), nil)
	want(t, admit(l, "d", "RETURN-FIXTURERETURN234", false, now), nil)
	want(t, admit(l, "e", "RETURN-FIXTURERETURN234", false, now), ErrNotInvited)

	_, banned, err := l.Revoke("FIXTURECOHOST234", func(string) string { return "" }, now)
	if err != nil || len(banned) != 1 || banned[0] != KeyOf("c") {
		t.Errorf("%v, %v", banned, err)
	}
}

func TestAListThatBreaksTheRulesForMakingOneIsRefused(t *testing.T) {
	for old, broken := range map[string]string{
		`"FIXTURECOHOST234": {`:                `"": {`,
		`"standingInvite": "FIXTUREINVITE234"`: `"standingInvite": "not-among-the-invites"`,
		`"uses": 1,`:                           `"uses": 2,`,
		`"uses": 3,`:                           `"uses": -3,`,
		`"Kim": {`:                             `"\u001b[2J": {`,
	} {
		text := bytes.Replace(readFixture(t, "format-2.json"), []byte(old), []byte(broken), 1)
		if _, err := Check("access.json", text); err == nil {
			t.Errorf("%s is accepted", broken)
		}
	}
}
