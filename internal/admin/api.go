package admin

import (
	"crypto/subtle"
	"errors"
	"io"
	"net/http"
	"net/http/pprof"
	"net/url"
	"slices"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/jsonfile"
)

const (
	maxRequestBytes = 16 << 10
	// runHeader ties a request and its answer to one run, so that a stale file
	// never leads to whoever has that port now.
	runHeader = "Driftlands-Run"
	// worldHeader does as much for a command that was given an address and a world.
	worldHeader = "Driftlands-World"
)

type errorBody struct {
	Error string `json:"error"`
}

// Handler serves the API. Only /metrics is open to all.
func Handler(o *Service, door Endpoint, metrics http.Handler) http.Handler {
	mux := http.NewServeMux()
	for _, call := range calls {
		call.mount(mux, o)
	}
	mux.HandleFunc("/debug/pprof/", pprof.Index)
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.HandleFunc("/debug/pprof/symbol", pprof.Symbol)
	mux.HandleFunc("/debug/pprof/trace", pprof.Trace)
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set(runHeader, door.Run)
		w.Header().Set("Cache-Control", "no-store")
		world, _ := url.QueryUnescape(r.Header.Get(worldHeader))
		switch run := r.Header.Get(runHeader); {
		case r.URL.Path == "/metrics":
			metrics.ServeHTTP(w, r)
		case subtle.ConstantTimeCompare([]byte(r.Header.Get("Authorization")), []byte("Bearer "+door.Token)) == 0:
			w.Header().Set("WWW-Authenticate", "Bearer")
			writeJSON(w, http.StatusUnauthorized, errorBody{"this needs the server's --admin-token, or else the token in admin.json, in the world's folder"})
		case run != "" && run != door.Run:
			writeJSON(w, http.StatusGone, errorBody{"that run has ended"})
		case world != "" && !slices.Contains(door.World, world):
			writeJSON(w, http.StatusMisdirectedRequest, errorBody{ErrOtherWorld.Error()})
		default:
			mux.ServeHTTP(w, r)
		}
	})
}

// StandbyHandler serves a process that has no world yet: metrics, and 503 for everything else.
func StandbyHandler(metrics http.Handler) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/metrics", metrics)
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set(runHeader, "standby")
		writeJSON(w, http.StatusServiceUnavailable, errorBody{ErrStandby.Error()})
	})
	return mux
}

type route interface {
	mount(*http.ServeMux, *Service)
}

func (c Command[Q, A]) mount(mux *http.ServeMux, o *Service) {
	mux.HandleFunc(c.Method+" "+c.Path, func(w http.ResponseWriter, r *http.Request) {
		var question Q
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxRequestBytes))
		if len(body) == 0 {
			body = []byte("{}")
		}
		if err == nil {
			err = jsonfile.Decode(body, &question)
		}
		if err != nil {
			writeJSON(w, http.StatusBadRequest, errorBody{err.Error()})
			return
		}
		result, err := c.Run(o, r.Context(), question)
		if _, wrong := errors.AsType[InvalidRequestError](err); wrong {
			writeJSON(w, http.StatusBadRequest, errorBody{err.Error()})
		} else if err != nil {
			writeJSON(w, http.StatusConflict, errorBody{err.Error()})
		} else {
			writeJSON(w, http.StatusOK, result)
		}
	})
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.MarshalWrite(w, value, jsontext.AllowInvalidUTF8(true)) // a path need not be UTF-8
}
