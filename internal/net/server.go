package net

import (
	"context"
	"io/fs"
	"net/http"
	"net/netip"
	"sync"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"

	"driftlands/internal/net/batchread"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Backend is what a Server serves. Its functions run on connections' goroutines.
type Backend struct {
	// Admit returns the key of the player who sent a hello from a page's origin or "", or a protocol.Close.
	Admit func(hello protocol.Hello, origin string) (player string, err error)
	// SetPassphrase runs that command for the player of a token.
	SetPassphrase func(token string, message []byte) protocol.Result
	// Recheck returns a protocol.Close for a token that lost its access while it was being admitted.
	Recheck        func(token string) error
	Inputs         Inputs
	Healthy, Ready func() bool
	// Welcomed is told of each player whom the game has let in. It returns their name, for the log.
	Welcomed func(view table.View, player string) (name string)
	// HideSecrets is for the chat in a welcome, which others did not mean to say to that player.
	HideSecrets func(text string) string
	// Guard runs a goroutine's work, and deals with a panic in it.
	Guard func(work func())
	// Files are served over plain HTTP.
	Files fs.FS
	// Schemas are served below /schemas/.
	Schemas fs.FS
	// Art has the packs' PNG files, by their paths below /.
	Art map[string][]byte
	// Proxies are the peers whose X-Forwarded-For and X-Forwarded-Proto headers are trusted.
	Proxies []netip.Prefix
	// AllowsPlain lets players connect from the internet without TLS.
	AllowsPlain bool
	Traffic     *Traffic
	Batcher     *batchread.Batcher
}

// Inputs queues what connections send, for the next drain. Its methods may wait for room in the queue.
type Inputs interface {
	Join(id protocol.ConnectionID, player string, hello protocol.Hello)
	Leave(id protocol.ConnectionID)
	// Command may overwrite message, and must not keep it.
	Command(id protocol.ConnectionID, player string, seq int64, kind string, message []byte)
	Move(id protocol.ConnectionID, move protocol.Move)
	// Answer queues the result of a command that the rules will not run.
	Answer(id protocol.ConnectionID, seq int64, result protocol.Result)
}

// A Server is one run's handler for the game's port: WebSocket connections, static files and health checks.
type Server struct {
	http.Handler
	hub      *Hub
	backend  Backend
	log      zerolog.Logger
	refusals zerolog.Logger // sampled, because anyone can cause refusals
	limit    *ConnLimit
	upgrader websocket.Upgrader

	compressors compressorSlots

	open        context.Context
	close       context.CancelFunc
	mu          sync.Mutex // keeps connections.Go from being called during connections.Wait
	connections sync.WaitGroup

	// byteLimiters maps a player to a *rate.Limiter. It outlives connections, so reconnecting does not reset the limit.
	byteLimiters sync.Map
}

// NewServer returns a server that keeps its connections within limit.
func NewServer(hub *Hub, backend Backend, limit *ConnLimit, log zerolog.Logger) *Server {
	upgrader := websocket.Upgrader{
		HandshakeTimeout: helloTimeout,
		ReadBufferSize:   1024,
		WriteBufferSize:  16 << 10, // a tick that fits is one system call
		WriteBufferPool:  &sync.Pool{},
		// Any origin is safe: the server uses no cookies, so another site's page gains nothing from its visitors.
		CheckOrigin: func(*http.Request) bool { return true },
	}
	s := &Server{
		hub:         hub,
		backend:     backend,
		log:         log,
		refusals:    Sampled(log),
		limit:       limit,
		upgrader:    upgrader,
		compressors: make(compressorSlots, maxCompressors),
	}
	s.open, s.close = context.WithCancel(context.Background())
	mux := http.NewServeMux()
	mux.Handle("GET /", s.refusePlain(serveFiles(backend.Files)))
	mux.Handle("GET /schemas/", http.StripPrefix("/schemas", serveFiles(backend.Schemas)))
	mux.Handle("GET /art/", serveArt(backend.Art))
	mux.Handle("GET /healthz", probeHandler(backend.Healthy))
	mux.Handle("GET /readyz", probeHandler(backend.Ready))
	mux.Handle("GET /ws", s.refusePlain(http.HandlerFunc(s.upgrade)))
	s.Handler = mux
	return s
}

// Close takes no more WebSockets, and ends the open ones within closeGrace. Call Hub.CloseAll first, so that each has a
// moment to send its queued messages.
func (s *Server) Close() { s.close() }

// Wait returns when every WebSocket has ended. Call it after Close.
func (s *Server) Wait() {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connections.Wait()
}

func (s *Server) upgrade(w http.ResponseWriter, r *http.Request) {
	m := &meter{traffic: s.backend.Traffic}
	address := clientAddress(r, s.backend.Proxies).String()
	upgrader := s.upgrader
	upgrader.EnableCompression = acceptsCompression(r)
	ws, err := upgrader.Upgrade(meteredWriter{w, m}, r, nil)
	if err != nil {
		s.limit.forget(m.Conn)
		return // the upgrader has answered
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.open.Err() != nil {
		s.limit.forget(m.Conn)
		_ = ws.Close()
		return
	}
	c := newConnection(s, ws, m, address)
	c.origin = r.Header.Get("Origin")
	c.canCompress = upgrader.EnableCompression
	s.spawn(&s.connections, func() { c.serve(s.open) })
}

func (s *Server) spawn(group *sync.WaitGroup, work func()) {
	group.Go(func() { s.backend.Guard(work) })
}
