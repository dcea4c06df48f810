package certs

import (
	"crypto/x509"
	"path/filepath"
	"testing"
	"time"

	"github.com/mholt/acmez/v3/acme"
)

func TestAnAuthorityKeepsTheFolderAndTheAccountThatAReleaseGaveIt(t *testing.T) {
	for directory, folder := range map[string]string{
		"https://acme-v02.api.letsencrypt.org/directory": "acme-v02.api.letsencrypt.org-directory",
		"https://CA.example:9000/acme/a+b/directory/":    "ca.example-9000-acme-a_plus_b-directory",
		"https://[::1]:14000":                            "--1-14000",
	} {
		authority := Authority{Directory: directory, Dir: t.TempDir()}
		stored, asPEM, _ := newKey()
		path := filepath.Join(authority.Dir, folder, "account", "acme", folder, "users", "default", "default.key")
		if err := writePrivate(path, asPEM); err != nil {
			t.Fatal(err)
		}
		if key, err := authority.accountKey(); err != nil || !key.Equal(stored) {
			t.Errorf("%s: the key in %s was not used: %v", directory, folder, err)
		}
	}
}

func TestTheAuthorityCanNeitherPutARenewalOffNorCauseALoopOfOrders(t *testing.T) {
	const day = 24 * time.Hour
	now := time.Unix(1_800_000_000, 0)
	leaf := &x509.Certificate{NotBefore: now, NotAfter: now.Add(90 * day)}
	for asked, want := range map[time.Duration]time.Duration{-day: maxWait, 10 * day: 10 * day, 100 * day: 60 * day} {
		info := acme.RenewalInfo{SelectedTime: now.Add(asked), RetryAfter: &now}
		got := suggested(leaf, info, succeeded(90*day, now), now)
		if got.renewAt.Sub(now) != want || got.askAt.Sub(now) != minAskPause {
			t.Errorf("asked to renew after %v, the schedule is %+v", asked, got)
		}
	}
}
