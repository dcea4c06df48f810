package access

import (
	"fmt"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"driftlands/internal/base/disk/disktest"
)

func create(t *testing.T, l *List, terms InviteTerms, replace bool) string {
	t.Helper()
	invite, err := l.Create(terms, replace, now)
	want(t, err, nil)
	want(t, l.Save(t.Context()), nil)
	return invite.Code
}

func wantPlayer(t *testing.T, l *List, token, invite, player string) {
	t.Helper()
	key, err := l.Admit(t.Context(), Applicant{Token: token, Invite: invite, HasName: true}, func(string) bool { return false }, now)
	if err != nil || key != player {
		t.Errorf("%s is %q, %v", token, key, err)
	}
}

func TestALimitedInviteAdmitsExactlyItsLimitUnderConcurrentJoins(t *testing.T) {
	d := disktest.New()
	l := open(t, d, "")
	code := create(t, l, InviteTerms{Uses: 3}, false)
	var admitted atomic.Int64
	var joiners sync.WaitGroup
	for i := range 12 {
		joiners.Go(func() {
			if admit(l, fmt.Sprint(i), code, false, now) == nil {
				admitted.Add(1)
			}
		})
	}
	joiners.Wait()
	l = open(t, d, "")
	want(t, admit(l, "late", code, false, now), ErrNotInvited)
	if admitted.Load() != 3 || len(l.Records()) != 3 {
		t.Error(admitted.Load(), l.Records())
	}
}

func TestAnInviteExpiresAndThoseItLetInStay(t *testing.T) {
	l := open(t, disktest.New(), "")
	code := create(t, l, InviteTerms{ExpiresT: now.Unix() + 60}, false)
	want(t, admit(l, "ada", code, false, now.Add(59*time.Second)), nil)
	want(t, admit(l, "bo", code, false, now.Add(time.Minute)), ErrNotInvited)
	want(t, admit(l, "ada", code, false, now.Add(time.Hour)), nil)
}

func TestNoSettingBringsBackARevokedInviteOrLiftsALimit(t *testing.T) {
	d := disktest.New()
	l := open(t, d, "the-invite")
	once := create(t, l, InviteTerms{Uses: 1}, false)
	want(t, admit(l, "ada", once, false, now), nil)
	_, _, err := l.Revoke("the-invite", nil, now)
	want(t, err, nil)
	want(t, l.Save(t.Context()), nil)
	for _, setting := range []string{"", "the-invite", once} {
		l = open(t, d, setting)
		want(t, admit(l, "bo", setting, false, now), ErrNotInvited)
		if l.StandingInvite() != "" {
			t.Errorf("with %q the banner has %s", setting, l.StandingInvite())
		}
	}
	open(t, d, "a-new-one")
	want(t, admit(open(t, d, "the-invite"), "bo", "a-new-one", false, now), nil)
}

func TestAReturnInviteBindsATokenOnceAndReplaceRetiresTheOthersAtOnce(t *testing.T) {
	d := disktest.New()
	ada := KeyOf("laptop")
	l := open(t, d, "the-invite")
	wantPlayer(t, l, "laptop", "the-invite", ada)
	first := create(t, l, InviteTerms{Player: ada}, false)
	unused := create(t, l, InviteTerms{Player: ada}, false)
	wantPlayer(t, l, "phone", first, ada)
	want(t, admit(l, "thief", first, false, now), ErrNotInvited)
	wantPlayer(t, l, "laptop", "", ada)

	last := create(t, l, InviteTerms{Player: ada}, true)
	l = open(t, d, "")
	for _, token := range []string{"laptop", "phone"} {
		want(t, admit(l, token, "the-invite", true, now), ErrNotInvited)
		want(t, l.Recheck(token), ErrNotInvited)
	}
	want(t, admit(l, "thief", unused, false, now), ErrNotInvited)

	l.Restrict(ada, "Ada", func(r *Restrictions) { r.Ban(0, "") })
	want(t, l.Save(t.Context()), nil)
	want(t, admit(l, "tablet", last, false, now), ErrBanned)
	l.Restrict(ada, "Ada", (*Restrictions).Unban)
	want(t, l.Save(t.Context()), nil)
	wantPlayer(t, l, "tablet", last, ada)
	l.Restrict(ada, "Ada", func(r *Restrictions) { r.Ban(0, "") })
	want(t, l.Save(t.Context()), nil)
	want(t, admit(l, "tablet", "", false, now), ErrBanned)
}

func TestNothingIsConfirmedThatIsNotOnDisk(t *testing.T) {
	d := disktest.New()
	l := open(t, d, "the-invite")
	once := create(t, l, InviteTerms{Uses: 1}, false)
	d.Intercept(func(op disktest.Op) error {
		if op.Kind == "sync" {
			return syscall.EIO
		}
		return nil
	})
	l.Restrict(KeyOf("eve"), "Eve", func(r *Restrictions) { r.Ban(0, "") })
	want(t, l.Save(t.Context()), ErrNotSaved)
	want(t, admit(l, "eve", "the-invite", true, now), ErrBanned)
	for range 2 {
		want(t, admit(l, "ada", once, false, now), ErrNotSaved)
	}
	d.Intercept(nil)
	want(t, admit(l, "ada", once, false, now), nil)
	l = open(t, d, "")
	want(t, admit(l, "bo", once, false, now), ErrNotInvited)
	want(t, admit(l, "eve", "", true, now), ErrBanned)
}
