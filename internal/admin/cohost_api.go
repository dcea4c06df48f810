package admin

import (
	"cmp"
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
)

// maxCoHostRequestTime allows for the longest countdown of a restore.
const maxCoHostRequestTime = time.Hour + time.Minute

const readOnlyText = "this key is read-only, and works only for the status and the events; ask the host for a co-host's link"

// CoHostHandler serves the commands that a co-host may run, and nothing else. The
// daemon has checked that the connection is safe for a key.
func CoHostHandler(s *Service) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		key, isBearer := strings.CutPrefix(r.Header.Get("Authorization"), "Bearer ")
		coHost, found := s.Access.CoHostWithKey(key)
		if !isBearer || !found {
			w.Header().Set("WWW-Authenticate", "Bearer")
			WriteError(w, http.StatusUnauthorized, "this needs a co-host's key; ask the host for a new link")
			return
		}
		s.Access.NoteCoHostOrigin(key, cmp.Or(r.Header.Get("Driftlands-Page"), r.Header.Get("Origin"))) // a GET has no Origin
		caller := Caller{Name: coHost.Name, Role: CoHost, key: key}
		if coHost.ReadOnly {
			caller.Role = ReadOnly
		}
		i := slices.IndexFunc(Routes, func(spec Spec) bool { return spec.Route == r.Method+" "+r.URL.Path })
		switch {
		case i < 0 || !CoHost.Includes(Routes[i].Role):
			WriteError(w, http.StatusNotFound, "a co-host has no such command")
		case !caller.Role.Includes(Routes[i].Role):
			writeJSON(w, http.StatusForbidden, errorBody{Error: readOnlyText, ReadOnly: true})
		case Routes[i].IsAudited() && !s.Access.AllowCoHostAction(caller.Name, time.Now()):
			WriteError(w, http.StatusTooManyRequests, "that was too many actions; wait a quarter of a minute")
		default:
			_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(maxCoHostRequestTime))
			Routes[i].handler(w, r, s, caller)
		}
	})
}

// checkCoHost fails if the co-host who made the request has been removed since.
func (c *call) checkCoHost() error {
	if c.caller.Role == Operator {
		return nil
	}
	if _, found := c.Access.CoHostWithKey(c.caller.key); !found {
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
func (s *Service) errorText(caller Caller, err error) string {
	if caller.Role == Operator {
		return err.Error()
	}
	if public, ok := errors.AsType[publicError](err); ok {
		return public.text
	}
	s.Log.Warn().Str("coHost", caller.Name).Err(err).Msg("a co-host's command failed")
	return "the server could not do that; the host finds the reason in its log"
}
