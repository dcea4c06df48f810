package net

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

// A ConnLimit bounds the connections of one listener.
//
// A connection is pending until it has shown that it is wanted: a player's, until its hello
// is accepted. At either limit the oldest pending connection is closed, so strangers who hold
// connections open can neither keep a player out, nor use up the file descriptors that saving needs.
type ConnLimit struct {
	MaxPending int
	MaxTotal   int

	mu       sync.Mutex
	pending  []net.Conn // oldest first
	admitted map[net.Conn]bool
}

// Track is a ConnState hook for plain HTTP. A connection is pending between its requests.
func (l *ConnLimit) Track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew, http.StateIdle:
		l.addPending(conn)
	case http.StateActive:
		l.admit(conn)
	case http.StateClosed, http.StateHijacked:
		l.forget(conn)
	}
}

// trackUpgrades is a ConnState hook under which a connection stays pending until admit.
func (l *ConnLimit) trackUpgrades(conn net.Conn, state http.ConnState) {
	if state == http.StateNew || state == http.StateClosed {
		l.Track(conn, state)
	}
}

// addPending closes conn itself if admitted connections take up all the room.
func (l *ConnLimit) addPending(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.admitted, conn)
	l.pending = append(l.pending, conn)
	if len(l.pending) > l.MaxPending || len(l.pending)+len(l.admitted) > l.MaxTotal {
		_ = bare(l.pending[0]).Close()
		l.pending = slices.Delete(l.pending, 0, 1)
	}
}

// admit reports false for a connection that a limit has closed already.
func (l *ConnLimit) admit(conn net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if !l.removePending(conn) {
		return false
	}
	if l.admitted == nil {
		l.admitted = map[net.Conn]bool{}
	}
	l.admitted[conn] = true
	return true
}

func (l *ConnLimit) forget(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.removePending(conn)
	delete(l.admitted, conn)
}

func (l *ConnLimit) removePending(conn net.Conn) (found bool) {
	i := slices.Index(l.pending, conn)
	if i >= 0 {
		l.pending = slices.Delete(l.pending, i, i+1)
	}
	return i >= 0
}
