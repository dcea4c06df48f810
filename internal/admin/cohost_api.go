package admin

import (
	"errors"
	"net/http"
	"strings"
	"time"

	"driftlands/internal/net/internet"
	"driftlands/internal/report/health"
)

// maxCoHostRequestTime allows for the longest countdown of a restore.
const maxCoHostRequestTime = time.Hour + time.Minute

// CoHostHandler serves the commands whose Spec has ForCoHosts, and nothing else. The
// caller has checked that the connection is safe for a key.
func CoHostHandler(shared *Service) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		name := shared.Access.CoHostWithKey(key)
		if !isBearer || name == "" {
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteError(w, http.StatusUnauthorized, "this needs a co-host's key; ask the host for a new link")
			return
		}
		isAction := r.Method == http.MethodPost && r.Method+" "+r.URL.Path != PreviewUndo.Route
		if isAction && !shared.Access.AllowCoHostAction(name, time.Now()) {
			WriteError(w, http.StatusTooManyRequests, "that was too many actions; wait a quarter of a minute")
			return
		}
		s := *shared
		s.coHost = name
		s.coHostKey = key
		s.Log = s.Log.With().Str("coHost", name).Logger()
		for _, c := range declared {
			if spec := c.spec(); spec.ForCoHosts && spec.Route == r.Method+" "+r.URL.Path {
				_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(maxCoHostRequestTime))
				c.handler(&s).ServeHTTP(w, r)
				return
			}
		}
		WriteError(w, http.StatusNotFound, "a co-host has no such command")
	})
}

// checkCoHost fails if the co-host who made the request has been removed since.
func (s *Service) checkCoHost() error {
	if s.coHost != "" && s.Access.CoHostWithKey(s.coHostKey) == "" {
		return Refusal("you are no longer a co-host")
	}
	return nil
}

// A publicError has a text that names no path, address or setting, so that a co-host may read it.
type publicError struct {
	error
	text string
}

func (e publicError) Unwrap() error { return e.error }

// Refusal returns an error that a co-host may read as it is.
func Refusal(text string) error { return publicError{errors.New(text), text} }

// errorText returns what the maker of a request is told of a failure that is not their mistake.
func (s *Service) errorText(err error) string {
	if s.coHost == "" {
		return err.Error()
	}
	if public, ok := errors.AsType[publicError](err); ok {
		return public.text
	}
	s.Log.Warn().Err(err).Msg("a co-host's command failed")
	return "the server could not do that; the host finds the reason in its log"
}

// forCoHost returns the status without the texts that may name a path, an address or a setting.
func (s Status) forCoHost() Status {
	const hidden = "the host can see the details"
	for _, text := range []*string{
		&s.SaveProblem, &s.LoadedBackup, &s.WebhookProblem, &s.History.Problem, &s.History.Lost, &s.Activity.Problem,
		&s.Activity.Lost, &s.Backup.Place, &s.Backup.Problem, &s.Backup.Diverged,
	} {
		if *text != "" {
			*text = hidden
		}
	}
	s.Warnings = nil
	s.Internet = internet.Health{}
	s.Problems = health.Public(s.Problems)
	s.Notices = health.Public(s.Notices)
	return s
}
