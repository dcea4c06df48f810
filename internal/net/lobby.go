package net

import (
	"net"
	"net/http"
	"slices"
	"sync"
)

// A lobby bounds the connections that have not been admitted, plain HTTP
// included. At its cap the oldest goes, so strangers who hold connections open
// cannot keep a player out.
type lobby struct {
	limit int

	mu      sync.Mutex
	waiting []net.Conn
}

func (l *lobby) track(conn net.Conn, state http.ConnState) {
	switch state {
	case http.StateNew:
		l.enter(conn)
	case http.StateClosed:
		l.leave(conn)
	default:
	}
}

func (l *lobby) enter(conn net.Conn) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if len(l.waiting) >= l.limit {
		_ = bare(l.waiting[0]).Close()
		l.waiting = slices.Delete(l.waiting, 0, 1)
	}
	l.waiting = append(l.waiting, conn)
}

// leave reports false for a connection that had been pushed out.
func (l *lobby) leave(conn net.Conn) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	before := len(l.waiting)
	l.waiting = slices.DeleteFunc(l.waiting, func(other net.Conn) bool { return other == conn })
	return len(l.waiting) < before
}
