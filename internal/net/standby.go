package net

import (
	"io"
	stdlog "log"
	"net"
	"net/http"
)

// StandBy serves a port that has no world yet: it is alive, and no more. After stop, the port is free.
func StandBy(listener net.Listener, basePath string, limit *ConnLimit) (stop func()) {
	mux := http.NewServeMux()
	mux.Handle("GET /healthz", probe(func() bool { return true }))
	mux.HandleFunc("/", func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "This world is starting. Try again in a moment.", http.StatusServiceUnavailable)
	})
	server := &http.Server{
		Handler: alsoUnder(basePath, mux), ErrorLog: stdlog.New(io.Discard, "", 0),
		ReadTimeout: helloTimeout, WriteTimeout: helloTimeout, MaxHeaderBytes: 32 << 10, ConnState: limit.Track,
	}
	go func() { _ = server.Serve(listener) }() // it ends at the stop
	return func() {
		_ = server.Close()
		_ = listener.Close() // which the server may not have seen yet
	}
}
