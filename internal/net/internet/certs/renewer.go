package certs

import (
	"cmp"
	"context"
	"crypto/tls"
	"crypto/x509"
	"errors"
	"net/http"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"github.com/mholt/acmez/v3"
	"github.com/mholt/acmez/v3/acme"
)

const (
	// While the authority does not answer, the pause between two attempts doubles.
	minDownPause = 2 * time.Second
	maxDownPause = 5 * time.Minute

	notObtained = "could not be obtained: "
)

// A Renewer holds the certificate for one name at a time. One goroutine calls Select and Renew.
type Renewer struct {
	Authority Authority

	name      string
	orders    orderLog
	schedule  schedule // of the current certificate
	transport transport
	downPause time.Duration
	unsaved   []byte // a certificate and its key that could not be written

	current atomic.Pointer[tls.Certificate]
	solver  solver
}

// TLSConfig serves the present certificate, whatever name a client asks for, and answers the authority's challenge.
func (r *Renewer) TLSConfig() *tls.Config {
	get := func(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
		if isChallenge(hello) {
			return r.solver.answer()
		}
		if current := r.current.Load(); current != nil {
			return current, nil
		}
		return nil, errors.New("there is no certificate yet")
	}
	return &tls.Config{GetCertificate: get, NextProtos: []string{"http/1.1", acmez.ACMETLS1Protocol}}
}

// Leaf returns the certificate that is being served, or nil. Any goroutine may call it.
func (r *Renewer) Leaf() *x509.Certificate {
	if current := r.current.Load(); current != nil {
		return current.Leaf
	}
	return nil
}

func (r *Renewer) path(suffix string) string {
	return r.Authority.path(strings.ReplaceAll(r.name, ":", "_") + suffix) // Windows allows no colon
}

func (r *Renewer) certificatePath() string { return r.path(".pem") }

// OrderLogPath is the file that holds the time of the next order.
func (r *Renewer) OrderLogPath() string { return r.path(".orders.json") }

// Select changes to another name, and serves the certificate that is stored for it, if there is a usable one.
func (r *Renewer) Select(name string) {
	if name == r.name {
		return
	}
	r.name = name
	r.unsaved = nil
	r.orders = readOrderLog(r.OrderLogPath())
	r.current.Store(nil)
	r.schedule = schedule{}
	if bundle, err := os.ReadFile(r.certificatePath()); err == nil {
		_ = r.serve(bundle) // a damaged one is ordered again
	}
}

func (r *Renewer) serve(bundle []byte) error {
	pair, err := tls.X509KeyPair(bundle, bundle)
	if err == nil {
		err = pair.Leaf.VerifyHostname(r.name)
	}
	if err == nil {
		r.current.Store(&pair)
		r.schedule = schedule{renewAt: latestRenewal(pair.Leaf)}
	}
	return err
}

// An Outcome is the result of Renew.
type Outcome struct {
	Next time.Time // when to call Renew again
	// Problem completes "the certificate for NAME …", or is "".
	Problem string
	Cause   Cause
	// IsNew is set for a new certificate. WasReached is set if the authority connected to this server to issue it.
	IsNew, WasReached bool
}

// Renew orders a certificate if one is due and the rate limits allow it. TLSConfig must be in use.
func (r *Renewer) Renew(ctx context.Context) Outcome {
	r.askForSchedule(ctx)
	now := time.Now()
	if now.Before(r.schedule.renewAt) {
		return r.save()
	}
	if wait := r.orders.wait(now); wait > 0 {
		reason := cmp.Or(r.orders.Reason, "the last certificate was issued only recently, but is missing or looks old")
		return Outcome{Next: now.Add(wait), Problem: notObtained + reason, Cause: r.orders.Cause}
	}
	meta, err := r.Authority.describe(ctx, &r.transport)
	if err != nil {
		r.downPause = min(max(2*r.downPause, minDownPause), maxDownPause)
		problem := notObtained + "the authority cannot be reached: " + err.Error()
		now = time.Now()
		return Outcome{Next: now.Add(max(r.downPause, r.transport.wait(now))), Problem: problem, Cause: AuthorityDown}
	}
	r.downPause = 0

	// No order is placed that a restart would not know of.
	if err := r.orders.begun(now).write(r.OrderLogPath()); err != nil {
		return Outcome{Next: now.Add(time.Minute), Problem: notObtained + err.Error(), Cause: CannotWrite}
	}
	r.solver.wasAsked.Store(false)
	bundle, err := r.order(ctx, meta)
	if err == nil {
		err = r.serve(bundle)
	}
	if err != nil {
		return r.fail(ctx, err)
	}
	r.orders = succeeded(lifetimeOf(r.Leaf()), time.Now())
	r.unsaved = bundle
	outcome := r.save()
	outcome.IsNew = true
	outcome.WasReached = r.solver.wasAsked.Load()
	return outcome
}

func (r *Renewer) client() *acme.Client {
	return &acme.Client{
		Directory:  r.Authority.Directory,
		HTTPClient: &http.Client{Transport: &r.transport, Timeout: orderTimeout},
	}
}

// askForSchedule lets the authority bring the renewal forward, as it does before it revokes a certificate.
func (r *Renewer) askForSchedule(ctx context.Context) {
	now := time.Now().Round(0) // by the wall clock, which goes on while the machine sleeps
	if r.schedule.askAt.IsZero() || now.Before(r.schedule.askAt) || !now.Before(r.schedule.renewAt) {
		return
	}
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	info, err := r.client().GetRenewalInfo(ctx, r.Leaf())
	if err != nil { // the authority is down, or offers no such information
		r.schedule.askAt = now.Add(usualAskPause)
		return
	}
	r.schedule = suggested(r.Leaf(), info, r.orders, now)
}

func (r *Renewer) fail(ctx context.Context, err error) Outcome {
	now := time.Now()
	reason, cause := explain(err)
	r.orders = r.orders.failed(reason, now)
	r.orders.Cause = cause
	r.orders.NextT = max(r.orders.NextT, now.Add(r.transport.wait(now)).Unix())
	if ctx.Err() == nil { // at a stop the outcome is unknown, and the file says so
		_ = r.orders.write(r.OrderLogPath()) // if this fails, the file has a wait too
	}
	return Outcome{Next: time.Unix(r.orders.NextT, 0), Problem: notObtained + reason, Cause: cause}
}

// save writes the certificate that is being served, unless that is on disk already.
func (r *Renewer) save() Outcome {
	if r.schedule.askAt.IsZero() { // only the next call asks, so that a slow authority does not hold up the host's link
		r.schedule.askAt = time.Now().Round(0)
	}
	if r.unsaved != nil {
		err := cmp.Or(writePrivate(r.certificatePath(), r.unsaved), r.orders.write(r.OrderLogPath()))
		if err != nil {
			problem := "is in use, but could not be stored: " + err.Error()
			return Outcome{Next: time.Now().Add(time.Minute), Problem: problem, Cause: CannotWrite}
		}
		r.unsaved = nil
	}
	if r.schedule.askAt.Before(r.schedule.renewAt) {
		return Outcome{Next: r.schedule.askAt}
	}
	return Outcome{Next: r.schedule.renewAt}
}
