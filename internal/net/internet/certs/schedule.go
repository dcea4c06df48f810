package certs

import (
	"crypto/x509"
	"time"

	"github.com/mholt/acmez/v3/acme"
)

const (
	// A certificate that lasts less than shortLifetime is renewed with half of it left, and any other with a third.
	shortLifetime = 10 * 24 * time.Hour

	// The authority chooses the pause between two requests for renewal information, within these bounds.
	minAskPause   = time.Minute
	usualAskPause = 6 * time.Hour
	maxAskPause   = 24 * time.Hour
)

// A schedule says when to renew one certificate.
type schedule struct {
	renewAt     time.Time
	askAt       time.Time // when to ask for renewal information (RFC 9773); zero until the first outcome is out
	isSuggested bool      // the authority has given that information
}

// ExpiresSoon reports whether a certificate should have been renewed long ago.
func ExpiresSoon(leaf *x509.Certificate, now time.Time) bool {
	return leaf.NotAfter.Sub(now) < lifetimeOf(leaf)/6
}

func lifetimeOf(leaf *x509.Certificate) time.Duration { return leaf.NotAfter.Sub(leaf.NotBefore) }

func latestRenewal(leaf *x509.Certificate) time.Time {
	if lifetimeOf(leaf) < shortLifetime {
		return leaf.NotAfter.Add(-lifetimeOf(leaf) / 2)
	}
	return leaf.NotAfter.Add(-lifetimeOf(leaf) / 3)
}

// suggested follows the authority, but renews neither before the next order is allowed nor after latestRenewal.
func suggested(leaf *x509.Certificate, info acme.RenewalInfo, orders orderLog, now time.Time) schedule {
	pause := usualAskPause
	if info.RetryAfter != nil {
		pause = min(max(info.RetryAfter.Sub(now), minAskPause), maxAskPause)
	}
	wait := min(max(info.SelectedTime.Sub(now), orders.wait(now)), latestRenewal(leaf).Sub(now))
	return schedule{renewAt: now.Add(wait), askAt: now.Add(pause), isSuggested: true}
}
