package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	stdlog "log"
	"net"
	"net/http"
	"strings"
	"time"

	"driftlands/internal/admin"
	gamenet "driftlands/internal/net"
	"driftlands/internal/net/internet"
	"driftlands/internal/report/metrics"
)

// A port is a TCP listener with its HTTP server. Once started, both last as long as their owner.
type port struct {
	listener net.Listener // nil until the port is open
	server   *http.Server // nil until it is served
	limit    gamenet.ConnLimit
}

func (p *port) open(address string) (err error) {
	if p.listener == nil {
		p.listener, err = net.Listen("tcp", address)
	}
	return err
}

func (p *port) address() *net.TCPAddr { return p.listener.Addr().(*net.TCPAddr) }

// close gives the responses in progress that much time to get out.
func (p *port) close(grace time.Duration) {
	if p.server != nil {
		endsWithin(grace, func() { _ = p.server.Shutdown(context.Background()) }) // closing a TLS connection can block
	}
	if p.listener != nil {
		_ = p.listener.Close()
	}
}

// listen opens whichever of the ports is not open yet.
func (d *daemon) listen() error {
	if err := d.gamePort.open(d.gameAddress); err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	if err := d.adminPort.open(string(d.Host.AdminListen)); err != nil {
		return fmt.Errorf("%w; choose another address with --admin-listen", err)
	}
	return nil
}

// servePorts starts the server of each open port that has none yet. The game's port must be open.
func (d *daemon) servePorts(budget descriptorBudget) {
	d.gamePort.limit.Set(budget.MaxPlayers+spareConns, budget.GameConns)
	d.adminPort.limit.Set(budget.AdminConns, budget.AdminConns)
	if d.gamePort.server == nil {
		d.gamePort.server = gamenet.NewHTTPServer(d.gameHandler(), &d.gamePort.limit, d.log)
		go d.accept(d.gamePort.server, d.gameListener())
	}
	if d.adminPort.server == nil && d.adminPort.listener != nil {
		d.adminPort.server = &http.Server{
			Handler:           d.adminHandler(),
			ConnState:         d.adminPort.limit.Track,
			ErrorLog:          stdlog.New(d.log, "", 0),
			ReadHeaderTimeout: 5 * time.Second,
			IdleTimeout:       2 * time.Minute,
			MaxHeaderBytes:    32 << 10,
		}
		go d.accept(d.adminPort.server, d.adminPort.listener)
	}
}

// accept stops the process if the listener fails for good.
func (d *daemon) accept(server *http.Server, listener net.Listener) {
	err := server.Serve(listener)
	if !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
		d.portFailure.Store(&err)
		d.stop()
	}
}

func (d *daemon) gameListener() net.Listener {
	if d.certificate != nil {
		return d.certificate.WrapListener(d.gamePort.listener)
	}
	if d.Host.HTTPS {
		publicURL := func() string { return cmp.Or(d.internet.Health().URL, string(d.Host.PublicURL)) }
		return gamenet.RedirectToTLS(d.gamePort.listener, d.internet.TLSConfig(), publicURL)
	}
	return d.gamePort.listener
}

func (d *daemon) gameHandler() http.HandlerFunc {
	standby := gamenet.WithBasePath(string(d.Host.BasePath), gamenet.StartingHandler())
	return func(w http.ResponseWriter, request *http.Request) {
		if strings.HasSuffix(request.URL.Path, "/healthz") {
			w.Header().Set(internet.ServerHeader, d.id)
		}
		if r := d.current.Load(); r != nil {
			r.gameRoutes.ServeHTTP(w, request)
		} else {
			standby.ServeHTTP(w, request)
		}
	}
}

func (p *process) adminHandler() http.Handler {
	standby := admin.StandbyHandler(metrics.StandbyHandler())
	mux := http.NewServeMux()
	p.addOwnerPage(mux)
	mux.HandleFunc("/", func(w http.ResponseWriter, request *http.Request) {
		if r := p.settledRun(); r != nil {
			r.adminRoutes.ServeHTTP(w, request)
		} else {
			standby.ServeHTTP(w, request)
		}
	})
	return mux
}

// settledRun waits for a handover, so that no request reaches a run that is ending. It returns nil if no run is serving.
func (p *process) settledRun() *run {
	p.handingOver.RLock()
	defer p.handingOver.RUnlock()
	return p.serving.Load()
}
