package net

import (
	"context"
	"errors"
	"io"
	"io/fs"
	stdlog "log"
	"net"
	"net/http"
	"net/netip"
	"strings"
	"sync"
	"time"

	"github.com/gorilla/websocket"
	"github.com/rs/zerolog"

	"driftlands/internal/net/batchread"
	"driftlands/internal/protocol"
	"driftlands/internal/table"
)

// A Backend is what a Server serves. Its functions run on connections' goroutines.
type Backend struct {
	// Admit returns the key of the player who sent a hello, or a protocol.Close.
	Admit func(protocol.Hello) (player string, err error)
	// Recheck returns a protocol.Close for a token that lost its access while it was being admitted.
	Recheck        func(token string) error
	Inputs         Inputs
	Healthy, Ready func() bool
	// NameIn looks a player up, for the log.
	NameIn func(view table.View, player string) string
	// Guard runs a goroutine's work, and deals with a panic in it.
	Guard func(work func())
	// Files are served over plain HTTP.
	Files fs.FS
	// Schemas are served below /schemas/.
	Schemas fs.FS
	// Art has the packs' PNG files, by their paths below /.
	Art map[string][]byte
	// HostPage, if it is set, serves /host and everything below it.
	HostPage http.Handler
	// HasSuccessor, if it is set, is asked when Run ends. If it says yes, the HTTP requests in progress may finish.
	HasSuccessor func() bool
	// BasePath, unless it is "", is a path prefix under which everything is also served.
	BasePath string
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
	Command(id protocol.ConnectionID, seq int64, kind string, message []byte)
	// Refuse queues the result of a command that will not be run.
	Refuse(id protocol.ConnectionID, seq int64, result protocol.Result)
}

// A Server serves the game's port: WebSocket connections, static files and health checks.
type Server struct {
	hub      *Hub
	backend  Backend
	log      zerolog.Logger
	refusals zerolog.Logger // sampled, because anyone can cause refusals
	limit    *ConnLimit
	upgrader websocket.Upgrader

	compressors compressorSlots

	mu          sync.Mutex // keeps connections.Go from being called during connections.Wait
	connections sync.WaitGroup

	// byteLimiters maps a player to a *rate.Limiter. It outlives connections, so reconnecting does not reset the limit.
	byteLimiters sync.Map
}

// NewServer returns a server that keeps its connections within limit.
func NewServer(hub *Hub, backend Backend, limit *ConnLimit, log zerolog.Logger) *Server {
	refusals := log.Sample(&zerolog.BurstSampler{Burst: 10, Period: time.Minute})
	upgrader := websocket.Upgrader{
		HandshakeTimeout: helloTimeout,
		ReadBufferSize:   1024,
		WriteBufferSize:  16 << 10, // a tick that fits is one system call
		WriteBufferPool:  &sync.Pool{},
		// Any origin is safe: the server uses no cookies, so another site's page gains nothing from its visitors.
		CheckOrigin: func(*http.Request) bool { return true },
	}
	return &Server{
		hub:         hub,
		backend:     backend,
		log:         log,
		refusals:    refusals,
		limit:       limit,
		upgrader:    upgrader,
		compressors: make(compressorSlots, maxCompressors),
	}
}

// Run serves until ctx ends or the listener fails. After ctx ends, it waits for every connection to end. Call
// Hub.CloseAll before cancelling ctx, so that each connection has a moment to send its queued messages.
func (s *Server) Run(ctx context.Context, listener net.Listener) error {
	mux := http.NewServeMux()
	mux.Handle("GET /", s.refusePlain(serveFiles(s.backend.Files)))
	mux.Handle("GET /schemas/", http.StripPrefix("/schemas", serveFiles(s.backend.Schemas)))
	mux.Handle("GET /art/", serveArt(s.backend.Art))
	mux.Handle("GET /healthz", probeHandler(s.backend.Healthy))
	mux.Handle("GET /readyz", probeHandler(s.backend.Ready))
	mux.Handle("GET /ws", s.refusePlain(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { s.upgrade(ctx, w, r) })))
	server := &http.Server{
		Handler:        withBasePath(s.backend.BasePath, withHostPage(s.backend.HostPage, mux)),
		ConnState:      s.limit.trackUpgrades,
		ReadTimeout:    helloTimeout,
		WriteTimeout:   silenceTimeout,
		IdleTimeout:    silenceTimeout,
		MaxHeaderBytes: 32 << 10,
		ErrorLog:       stdlog.New(s.refusals, "", 0),
	}
	redirectPlainRequests(server)
	defer context.AfterFunc(ctx, func() { s.close(server) })()
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.connections.Wait()
	return nil
}

// close lets the request that has caused a handover get its answer.
func (s *Server) close(server *http.Server) {
	if s.backend.HasSuccessor != nil && s.backend.HasSuccessor() {
		ctx, cancel := context.WithTimeout(context.Background(), silenceTimeout)
		defer cancel()
		_ = server.Shutdown(ctx)
	}
	_ = server.Close()
}

func withHostPage(hostPage, routes http.Handler) http.Handler {
	if hostPage == nil {
		return routes
	}
	mux := http.NewServeMux()
	mux.Handle("/", routes)
	mux.Handle("/host", hostPage)
	mux.Handle("/host/", hostPage)
	return mux
}

func (s *Server) upgrade(ctx context.Context, w http.ResponseWriter, r *http.Request) {
	m := &meter{traffic: s.backend.Traffic}
	address := clientAddress(r, s.backend.Proxies)
	upgrader := s.upgrader
	upgrader.EnableCompression = acceptsCompression(r)
	ws, err := upgrader.Upgrade(meteredWriter{w, m}, r, nil)
	if err != nil {
		s.limit.forget(m.Conn)
		return // the upgrader has answered
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if ctx.Err() != nil {
		_ = ws.Close()
		return
	}
	c := newConnection(s, ws, m, address)
	c.canCompress = upgrader.EnableCompression
	s.spawn(&s.connections, func() { c.serve(ctx) })
}

func (s *Server) spawn(group *sync.WaitGroup, work func()) {
	group.Go(func() { s.backend.Guard(work) })
}

// withBasePath serves routes both at the root and under base.
func withBasePath(base string, routes http.Handler) http.Handler {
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
