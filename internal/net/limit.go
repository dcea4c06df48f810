package net

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

// A ConnLimit bounds the connections of one listener.
//
// A connection is pending until it is admitted. For a player, that is when the hello is accepted.
// When either limit is exceeded, the oldest pending connection is closed. Strangers who hold connections
// open can therefore neither keep a player out nor use up the file descriptors that saving needs.
type ConnLimit struct {
	mu         sync.Mutex
	maxPending int
	maxTotal   int
	pending    []net.Conn // oldest first
	admitted   map[net.Conn]bool
}

// Set gives the limits. They apply from the next new connection on.
func (l *ConnLimit) Set(maxPending, maxTotal int) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.maxPending = maxPending
	l.maxTotal = maxTotal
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

// trackUpgrades is the ConnState hook for the game's port. A connection stays pending until admit is called.
func (l *ConnLimit) trackUpgrades(conn net.Conn, state http.ConnState) {
	if state == http.StateNew || state == http.StateClosed {
		l.Track(conn, state)
	}
}

// addPending marks conn as pending, and closes the oldest pending connection if that exceeds a limit. If admitted
// connections take up all the room, the connection that it closes is conn.
func (l *ConnLimit) addPending(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	delete(l.admitted, conn)
	l.pending = append(l.pending, conn)
	if len(l.pending) > l.maxPending || len(l.pending)+len(l.admitted) > l.maxTotal {
		_ = withoutTLS(l.pending[0]).Close()
		l.pending = slices.Delete(l.pending, 0, 1)
	}
}

// admit marks a pending connection as admitted. It reports false if a limit has already closed the connection.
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
