// Package certs gets and renews a certificate over ACME. The authority validates the name by a TLS handshake on the
// game's own port (TLS-ALPN-01). acmez speaks the protocol. This package decides when to order, and remembers that on
// disk, so that a server that restarts again and again stays within the authority's rate limits.
package certs

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/mholt/acmez/v3/acme"

	"driftlands/internal/base/disk"
)

const requestTimeout = 15 * time.Second

// An Authority is a certificate authority, with the folder that holds what this machine has from it.
type Authority struct {
	Directory string // the URL of its ACME directory
	Email     string
	Dir       string // shared by all authorities
}

var notInFolderName = regexp.MustCompile(`\.\.|[^\w@.-]`)

// path returns the path of a file that belongs to this authority. Stored certificates depend on the folder's name.
func (a Authority) path(name string) string {
	directory, _ := url.Parse(a.Directory) // the settings have checked it
	toHyphens := strings.NewReplacer("/", "-", `\`, "-")
	folder := strings.TrimSuffix(directory.Host+"-"+strings.Trim(toHyphens.Replace(directory.Path), "-"), "-")
	folder = strings.NewReplacer(":", "-", " ", "_", "+", "_plus_", "*", "wildcard_").Replace(strings.ToLower(folder))
	return filepath.Join(a.Dir, notInFolderName.ReplaceAllString(folder, ""), name)
}

func writePrivate(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return disk.Replace(disk.OS{}, path, data, 0o600)
}

const (
	termsFile     = "terms-accepted"
	accountFolder = "account"
)

// HasAgreement reports whether the host has accepted the authority's terms on a terminal.
func (a Authority) HasAgreement() bool {
	_, err := os.Stat(a.path(termsFile))
	return err == nil
}

// RecordAgreement makes HasAgreement true.
func (a Authority) RecordAgreement() error {
	return writePrivate(a.path(termsFile), []byte(time.Now().Format(time.RFC3339)+"\n"))
}

// Describe asks the authority for its terms and its profiles. That counts against no rate limit.
func (a Authority) Describe(ctx context.Context) (acme.DirectoryMeta, error) {
	return a.describe(ctx, new(transport))
}

// describe does not use the library's client, which would answer from its cache while the authority is down.
func (a Authority) describe(ctx context.Context, via *transport) (acme.DirectoryMeta, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, a.Directory, nil)
	if err != nil {
		return acme.DirectoryMeta{}, err
	}
	response, err := (&http.Client{Transport: via, Timeout: requestTimeout}).Do(request)
	if err != nil {
		return acme.DirectoryMeta{}, err
	}
	defer response.Body.Close()
	var directory struct {
		NewOrder string
		Meta     acme.DirectoryMeta
	}
	err = json.NewDecoder(io.LimitReader(response.Body, 1<<20)).Decode(&directory)
	if err != nil || directory.NewOrder == "" {
		return acme.DirectoryMeta{}, fmt.Errorf("%s answers %d, and with no ACME directory", a.Directory, response.StatusCode)
	}
	return directory.Meta, nil
}

// A transport notes the Retry-After header of a refusal, which acmez does not pass on.
type transport struct{ notBefore time.Time }

// RoundTrip implements http.RoundTripper.
func (t *transport) RoundTrip(request *http.Request) (*http.Response, error) {
	response, err := http.DefaultTransport.RoundTrip(request)
	if err != nil || response.StatusCode < http.StatusBadRequest {
		return response, err
	}
	header := response.Header.Get("Retry-After")
	if secs, err := strconv.ParseUint(header, 10, 32); err == nil {
		t.notBefore = time.Now().Add(time.Duration(secs) * time.Second)
	} else if date, err := http.ParseTime(header); err == nil {
		t.notBefore = date
	}
	return response, nil
}

// wait returns how long the authority still wants to be left alone, but at most maxWait.
func (t *transport) wait(now time.Time) time.Duration { return min(t.notBefore.Sub(now), maxWait) }

// A Cause is a kind of problem. It is one of the constants, or an error type of ACME (RFC 8555, section 6.7), such
// as "dns". It is "" if the kind is not known.
type Cause string

// The causes that are not the authority's.
const (
	AuthorityDown Cause = "authorityDown"
	CannotWrite   Cause = "cannotWrite"
)

// explain returns the authority's own words and error type, if the error has them.
func explain(err error) (reason string, cause Cause) {
	problem, isProblem := errors.AsType[acme.Problem](err)
	switch {
	case errors.As(err, new(*url.Error)):
		return err.Error(), AuthorityDown
	case errors.As(err, new(*fs.PathError)):
		return err.Error(), CannotWrite
	case !isProblem:
		return err.Error(), ""
	}
	reason, kind := problem.Detail, problem.Type
	for _, part := range problem.Subproblems { // an order has one name, so a part is the more exact
		reason += "; " + part.Detail
		kind = part.Type
	}
	kind = strings.TrimPrefix(kind, acme.ProblemTypeNamespace)
	return reason + " (" + kind + ")", Cause(kind)
}
