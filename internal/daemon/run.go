package daemon

import (
	"context"
	"net/http"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/host"
	"driftlands/internal/net/internet"
	"driftlands/internal/report/webhook"
	"driftlands/internal/store/activity"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// A run is one run of the world, with the settings that it has. Its fields do not change once it is serving.
type run struct {
	setup.Setup
	daemon *daemon
	budget descriptorBudget
	world  *worlds.World
	host   *host.Host

	service *admin.Service
	serving chan struct{} // closed when the admin API and the game's port are this run's
}

// newRun prepares a run of a loaded world, and changes nothing. The ports must be open.
func (d *daemon) newRun(setup setup.Setup, world *worlds.World) *run {
	r := &run{Setup: setup, daemon: d, budget: newDescriptorBudget(setup.Host.MaxPlayers), world: world, serving: make(chan struct{})}
	r.warnAtStart()
	r.host = host.New(world, withinBudget(setup).Settings, d.Version, d.log)
	r.host.Snapshotter = worlds.NewSnapshotter(world, setup.Retention(), d.Version, d.log)
	r.host.Backups = r.newUploader()
	world.Document = nil // it may be large
	r.host.Art = setup.Game.Art
	r.host.Activity = d.activity
	r.host.Internet = d.internet
	r.host.MaxConns = r.budget.GameConns
	r.service = &admin.Service{
		World:       r.host,
		Server:      server{r.host, d.released},
		Runs:        r,
		BeginBackup: r.beginBackup,
		Maintenance: r.maintenance,
		Activity:    d.activity,
		Access:      world.Access,
		URL:         r.gameURL,
		Log:         d.log,
		DiskTimeout: setup.Host.StopTimeout.Value(),
	}
	r.host.HostPage = r.hostPage()
	return r
}

// bootFirst returns the first run of the process, after its first flush.
func (d *daemon) bootFirst(world *worlds.World) (*run, error) {
	r := d.newRun(d.Setup, world)
	if err := r.host.Boot(time.Now()); err != nil {
		return nil, err
	}
	if !d.adminServer.address().IP.IsLoopback() {
		d.log.Warn().Msg("the admin API is plain HTTP and its metrics need no token, " +
			"so keep --admin-listen on a network that you trust")
	}
	d.endpoint = admin.NewEndpoint(d.adminServer.address(), string(d.Host.AdminToken))
	return r, d.store.PublishEndpoint(jsonfile.Encode(d.endpoint))
}

// serveRuns serves one run after another, until one ends without a successor. The daemon then still has the lock and the ports.
func (d *daemon) serveRuns(ctx context.Context, r *run) error {
	defer d.startActivityLog()()
	defer d.startInternet()()
	d.log.Info().Stringer("address", d.gamePort.address()).Stringer("adminAddress", d.adminServer.address()).
		Str("version", d.Version).Msg("listening")
	r.takeOver()
	go d.showBanners(r.world.Access) // a console with text selected blocks its writers
	for {
		err := r.serve(ctx)
		if err != nil || r.host.Successor() == nil {
			return err
		}
		r = <-d.next
		r.world.Access.SetStandingInvite(string(r.Host.Invite), time.Now())
		if r.host.StartEvent == webhook.Restored {
			d.backups.NoteRestore(ctx)
		}
		r.takeOver()
	}
}

// takeOver points what outlasts a run at this run.
func (r *run) takeOver() {
	d := r.daemon
	d.current.Store(r)
	setLogLevel(r.Host.LogLevel)
	d.activity.SetLimits(activity.Limits{Days: r.Save.ActivityDays, Entries: r.Save.ActivityEntries})
	d.adminServer.serve(r.adminHandler(), r.budget.AdminConns, d.log)
}

func (r *run) adminHandler() http.Handler {
	names := []string{string(r.world.Header.WorldID), r.world.Header.WorldName, r.Host.World}
	return admin.Handler(r.service, r.daemon.endpoint, names, r.host.Metrics.Handler())
}

func (r *run) serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	listener := r.daemon.gameListener()
	defer listener.Close() // so that the next run has the port to itself
	go notifySystemd(ctx, "serving", r.host.Healthy)
	close(r.serving)
	err := r.host.Run(ctx, listener)
	r.daemon.mayUnlock = r.host.Saved()
	return err
}

// startActivityLog returns a function that writes the last entries, unless the disk is slow.
func (d *daemon) startActivityLog() (stop func()) {
	writing, stopWriting := context.WithCancel(context.Background())
	go d.activity.Run(writing)
	return func() {
		stopWriting()
		ctx, cancel := context.WithTimeout(context.Background(), lastActivityTimeout)
		defer cancel()
		if d.mayUnlock && d.activity.Flush(ctx) != nil {
			d.log.Warn().Msg("the activity log lacks its last entries")
		}
	}
}

func (r *run) maintenance() *worlds.Maintenance {
	return &worlds.Maintenance{
		Store:    r.world.Store,
		Loader:   r.Loader(),
		Version:  r.daemon.Version,
		Progress: func(string) {},
		Warn:     func(err error) { r.daemon.log.Warn().Msg(err.Error()) },
	}
}

func (r *run) gameURL() string { return r.daemon.gameURL(r.Host, r.daemon.internet.Health()) }

func (d *daemon) gameURL(settings config.Host, health internet.Health) string {
	if health.URL != "" {
		return health.URL
	}
	return internet.GameURL(settings, d.gamePort.address().String())
}

func (r *run) warnAtStart() {
	warn := func(w worlds.Warning) { r.world.Warn(r.daemon.log, w) }
	warn(r.budget.Warning)
	warn(worlds.Warning{Text: publicURLWarning(r.Host, r.daemon.gamePort.address())})
	if refusesOwnLink(r.Host, internet.GameURL(r.Host, r.daemon.gamePort.address().String())) {
		warn(worlds.Warning{Text: plainProblem, Advice: plainAdvice(r.Host)})
	}
	advice := "run `driftlandsd reload` afterwards"
	if r.daemon.Watch {
		advice = "move or delete it"
	}
	for _, text := range r.Warnings {
		warn(worlds.Warning{Text: text, Advice: advice})
	}
	for _, text := range r.Game.Warnings {
		r.daemon.log.Warn().Msg(text) // these are for a pack's author, so they stay out of the host's status
	}
	for _, text := range r.daemon.StartWarnings {
		warn(worlds.Warning{Text: text})
	}
	if !r.world.World.HasPlayers() {
		if advice := r.Catalog.FindMisplaced(); advice != "" {
			warn(worlds.Warning{Text: "nobody has played in this world yet. If you expected another: " + advice})
		}
	}
}

// A server implements admin.Server.
type server struct {
	*host.Host
	released <-chan struct{}
}

// Stop also waits for the world to be unlocked, so that the operator's next command can have it.
func (s server) Stop(ctx context.Context, request admin.StopRequest) error {
	err := s.Host.Stop(ctx, request)
	if request == (admin.StopRequest{}) {
		select {
		case <-s.released:
		case <-ctx.Done():
		}
	}
	return err
}
