package net

import (
	"io"
	stdlog "log"
	"net/http"
	"strings"
	"time"

	"github.com/rs/zerolog"
)

// NewHTTPServer returns the server of the game's port. It outlasts the Server of a run.
func NewHTTPServer(handler http.Handler, limit *ConnLimit, log zerolog.Logger) *http.Server {
	server := &http.Server{
		Handler:        handler,
		ConnState:      limit.trackUpgrades,
		ReadTimeout:    helloTimeout,
		WriteTimeout:   silenceTimeout,
		IdleTimeout:    silenceTimeout,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       stdlog.New(Sampled(log), "", 0),
	}
	redirectPlainRequests(server)
	return server
}

// Sampled returns a log for lines that anyone can cause.
func Sampled(log zerolog.Logger) zerolog.Logger {
	return log.Sample(&zerolog.BurstSampler{Burst: 10, Period: time.Minute})
}

// StartingHandler serves a port whose world is not loaded yet. /healthz succeeds, and every other request gets a 503.
func StartingHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", probeHandler(func() bool { return true }))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This world is starting. Try again in a moment.", http.StatusServiceUnavailable)
	})
	return mux
}

// WithBasePath serves routes both at the root and under base.
func WithBasePath(base string, routes http.Handler) http.Handler {
	base = strings.TrimSuffix(base, "/")
	if base == "" {
		return routes
	}
	mux := http.NewServeMux()
	mux.Handle("/", routes)
	mux.Handle("/healthz", routes) // otherwise a base path of /healthz would redirect the health check
	mux.Handle(base+"/", http.StripPrefix(base, routes))
	return mux
}

func probeHandler(ok func() bool) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Cache-Control", "no-store")
		if !ok() {
			http.Error(w, "not ok", http.StatusServiceUnavailable)
			return
		}
		_, _ = io.WriteString(w, "ok\n")
	}
}
