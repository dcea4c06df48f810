package main

import (
	"context"
	"fmt"
	"io"
	stdlog "log"
	"net"
	"net/http"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/config"
	"driftlands/internal/daemon"
	"driftlands/internal/host"
	"driftlands/internal/jsonfile"
	gamenet "driftlands/internal/net"
	"driftlands/internal/worlds"
)

// minThreads leaves the loop a thread while a flush, a snapshot and a welcome
// each keep one busy. The system takes a core from them at once; Go would wait 10 ms.
const minThreads = 4

func newServe() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve",
		Short: "Host a world",
		Long: "Host a world and print the link to send to friends. If the data folder has no world at all,\n" +
			"make one. Ctrl-C saves and stops.",
		Example: "  driftlandsd serve\n  driftlandsd serve --world home --listen :9000 --max-players 8",
		Args:    cobra.NoArgs,
		RunE: runs(func(c *cobra.Command, _ []string) error {
			s, err := loadSetup(c)
			if err != nil {
				return err
			}
			// Go would exit 2 on a crash, which supervisors take for wrong settings. This makes it abort.
			debug.SetTraceback("crash")
			signal.Ignore(syscall.SIGPIPE)
			if os.Getenv("GOMAXPROCS") == "" && runtime.GOMAXPROCS(0) < minThreads {
				runtime.GOMAXPROCS(minThreads)
			}
			log, stopLog := startLog(s.Host)
			defer stopLog()
			if err := serve(c.Context(), s, c.OutOrStdout(), log); err != nil {
				log.Error().Msg(err.Error())
				return loggedError{err}
			}
			return nil
		}),
	}
	addHostFlags(c)
	return c
}

func serve(ctx context.Context, s setup, stdout io.Writer, log zerolog.Logger) error {
	certificate, err := checkServing(s.Host, log)
	if err != nil {
		return err
	}
	budget := daemon.NewBudget(s.Host.MaxPlayers)
	s.Host.MaxPlayers = budget.MaxPlayers
	port := &gamePort{string(s.Host.Listen), certificate}
	opener := &opener{setup: s, log: log, budget: budget}
	world, err := opener.open(ctx)
	if s.Host.Standby && mayPass(err) {
		world, err = opener.standBy(ctx, port, err)
	}
	if world == nil {
		return err
	}
	running := false
	defer func() {
		if !running { // once it runs, the host decides whether it is safe to unlock
			_ = world.Close()
		}
	}()

	listener, err := port.listen()
	if err != nil {
		return err
	}
	defer listener.Close()
	adminListener, err := net.Listen("tcp", string(s.Host.AdminListen))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --admin-listen", err)
	}
	defer adminListener.Close()
	for _, warning := range startWarnings(s, world, budget, listener.Addr().(*net.TCPAddr)) {
		world.Warn(log, warning)
	}

	h := host.New(world, s.Settings, version, log)
	h.Snapshotter = worlds.NewSnapshotter(world, s.retention(), version, log)
	h.MaxConns = budget.GameConns
	if err := h.Boot(time.Now()); err != nil {
		return err
	}
	address := adminListener.Addr().(*net.TCPAddr)
	if !address.IP.IsLoopback() {
		log.Warn().Msg("the admin API is plain HTTP and its metrics need no token, so keep --admin-listen on a network that you trust")
	}
	door := admin.NewEndpoint(address, string(s.Host.AdminToken), string(world.Header.WorldID), world.Header.WorldName, s.Host.World)
	if err := world.Store.PublishEndpoint(jsonfile.Encode(door)); err != nil {
		return err
	}
	office := &admin.Service{
		World:       h,
		Server:      h,
		Access:      world.Access,
		URL:         gameURL(s.Host, listener.Addr().String()),
		Log:         log,
		DiskTimeout: s.Host.StopTimeout.Value(),
	}
	defer serveAdmin(adminListener, admin.Handler(office, door, h.Metrics.Handler()), budget, log)()

	// Until here a signal may end the process, even on a disk that hangs: every
	// write so far was atomic, and nobody has played.
	ctx = untilSignal(ctx)
	log.Info().Stringer("address", listener.Addr()).Stringer("adminAddress", adminListener.Addr()).Str("version", version).Msg("listening")
	// On its own goroutine, because a console with text selected blocks its writers.
	go fmt.Fprint(stdout, banner(s.Host, office.URL, world.Access.StandingInvite()))
	go daemon.NotifySystemd(ctx, "serving", h.Healthy)
	context.AfterFunc(ctx, daemon.NotifyStopping)
	running = true
	return h.Run(ctx, listener)
}

// startWarnings may include some without a text, which are none.
func startWarnings(s setup, world *worlds.World, budget daemon.Budget, listening *net.TCPAddr) []worlds.Warning {
	warnings := []worlds.Warning{budget.Warning, {Text: daemon.PublicURLWarning(s.Host, listening)}}
	for _, text := range s.Warnings {
		warnings = append(warnings, worlds.Warning{Text: text, Advice: "restart the server afterwards"})
	}
	if _, err := localZone(); err != nil {
		warnings = append(warnings, worlds.Warning{Text: err.Error() + ". Until then, times are in UTC"})
	}
	if len(world.World.Residents()) == 0 {
		if advice := worlds.StrayAdvice(s.site); advice != "" {
			warnings = append(warnings, worlds.Warning{Text: "nobody has played in this world yet. If you expected another: " + advice})
		}
	}
	return warnings
}

// A gamePort stays the same once it has been picked, so a standby serves where it waited.
type gamePort struct {
	address     string
	certificate *gamenet.Certificate
}

func (p *gamePort) listen() (net.Listener, error) {
	listener, err := net.Listen("tcp", p.address)
	if err != nil {
		return nil, fmt.Errorf("%w; choose another address with --listen", err)
	}
	if p.address = listener.Addr().String(); p.certificate != nil {
		listener = p.certificate.Secure(listener)
	}
	return listener, nil
}

// checkServing returns the certificate, if there is to be one.
func checkServing(settings config.Host, log zerolog.Logger) (certificate *gamenet.Certificate, err error) {
	if err = settings.CheckServing(); err == nil && settings.TLSCert != "" {
		certificate, err = gamenet.LoadCertificate(settings.TLSCert, settings.TLSKey, log)
	}
	if err != nil {
		return nil, settingsError{err}
	}
	return certificate, nil
}

// serveAdmin serves the admin listener until stop, which lets the answer to a `stop` command get out.
func serveAdmin(listener net.Listener, handler http.Handler, budget daemon.Budget, log zerolog.Logger) (stop func()) {
	limit := &gamenet.ConnLimit{MaxPending: budget.AdminConns, MaxTotal: budget.AdminConns}
	server := &http.Server{
		Handler:           handler,
		ConnState:         limit.Track,
		ErrorLog:          stdlog.New(log, "", 0),
		ReadHeaderTimeout: 5 * time.Second,
		IdleTimeout:       2 * time.Minute,
		MaxHeaderBytes:    32 << 10,
	}
	go func() { _ = server.Serve(listener) }() // it outlasts passing errors, and ends at the stop
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), 200*time.Millisecond)
		defer cancel()
		_ = server.Shutdown(ctx)
		_ = listener.Close() // which the server may not have seen yet
	}
}

// untilSignal never lets go of the signals, so a second one cannot cut the final flush short.
func untilSignal(ctx context.Context) context.Context {
	ctx, _ = signal.NotifyContext(ctx, stopSignals()...)
	return ctx
}

func stopSignals() []os.Signal {
	signals := []os.Signal{syscall.SIGTERM, syscall.SIGINT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	return signals
}
