package daemon

import (
	"context"
	"net/http"
	"slices"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/config"
	"driftlands/internal/host"
	gamenet "driftlands/internal/net"
	"driftlands/internal/net/internet"
	"driftlands/internal/report/webhook"
	"driftlands/internal/store/activity"
	"driftlands/internal/table"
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

	began       webhook.Kind // Started, Reloaded or Restored
	historyLost string       // why the history lost its snapshots in an earlier run, or ""

	service                 *admin.Service
	gameRoutes, adminRoutes http.Handler
	serving                 chan struct{} // closed when the admin API and the game's port are this run's
}

// newRun prepares a run of a loaded world, and changes nothing. The ports must be open.
func (d *daemon) newRun(setup setup.Setup, world *worlds.World, began webhook.Kind) *run {
	r := &run{
		Setup:   setup,
		daemon:  d,
		budget:  newDescriptorBudget(setup.Host.MaxPlayers),
		world:   world,
		began:   began,
		serving: make(chan struct{}),
	}
	r.warnAtStart()
	r.host = host.New(world, withinBudget(setup).Settings, host.Options{
		Version:     d.Version,
		Log:         d.log,
		Metrics:     d.metrics,
		Traffic:     &d.traffic,
		Limit:       &d.gamePort.limit,
		Players:     &d.players,
		Chat:        &d.chat,
		StoreCheck:  &d.checked,
		Snapshotter: worlds.NewSnapshotter(world, setup.Retention(), d.Version, d.log),
		Backups:     r.newUploader(),
		Activity:    d.activity,
		Art:         setup.Game.Art,
		IsRestore:   began == webhook.Restored,
		Observer:    r,

		ShowsScriptFailures: d.Watch,
	})
	world.Document = nil // it may be large
	r.service = &admin.Service{
		World:       r.host,
		Server:      r,
		Setup:       setup,
		Maintenance: func() *worlds.Maintenance { return d.maintenance(setup) },
		Activity:    d.activity,
		Access:      world.Access,
		URL:         r.gameURL,
		Log:         d.log,
		Streams:     &d.streams,
		DiskTimeout: setup.Host.StopTimeout.Value(),
	}
	r.addRoutes()
	return r
}

func (r *run) addRoutes() {
	hostPage := r.hostPage()
	mux := http.NewServeMux()
	mux.Handle("/", r.host.Handler())
	mux.Handle("/host", hostPage)
	mux.Handle("/host/", hostPage)
	r.gameRoutes = gamenet.WithBasePath(string(r.Host.BasePath), mux)

	names := []string{string(r.world.Header.WorldID), r.world.Header.WorldName, r.Host.World}
	r.adminRoutes = admin.Handler(r.service, r.daemon.endpoint, names, r.daemon.metrics.Handler())
}

// bootFirst returns the first run of the process, after its first flush.
func (d *daemon) bootFirst(world *worlds.World) (*run, error) {
	d.endpoint = admin.NewEndpoint(d.adminPort.address(), string(d.Host.AdminToken))
	r := d.newRun(d.Setup, world, webhook.Started)
	if err := r.host.Boot(time.Now()); err != nil {
		return nil, err
	}
	if !d.adminPort.address().IP.IsLoopback() {
		d.log.Warn().Msg("the admin API is plain HTTP and its metrics need no token, " +
			"so keep --admin-listen on a network that you trust")
	}
	return r, d.store.PublishEndpoint(jsonfile.Encode(d.endpoint))
}

// serveRuns serves one run after another, until one ends without a successor. The daemon then still has the lock and the ports.
func (d *daemon) serveRuns(ctx context.Context, r *run) error {
	defer d.startActivityLog()()
	r.announce(nil)
	d.internet.Load()
	d.log.Info().Stringer("address", d.gamePort.address()).Stringer("adminAddress", d.adminPort.address()).
		Str("version", d.Version).Msg("listening")
	r.takeOver()
	defer d.startInternet()()
	d.onServing()
	go d.showBanners(r.world.Access) // a console with text selected blocks its writers
	for {
		err := r.serve(ctx)
		if err != nil || r.host.Successor() == nil {
			return err
		}
		before := r
		r = <-d.next
		r.historyLost = before.state().History.Lost
		r.announce(before.host.OnlinePlayers())
		r.world.Access.SetStandingInvite(string(r.Host.Invite), time.Now())
		if r.began == webhook.Restored {
			d.backups.NoteRestore(ctx)
		}
		r.takeOver()
	}
}

// takeOver points what outlasts a run at this run.
func (r *run) takeOver() {
	d := r.daemon
	setLogLevel(r.Host.LogLevel)
	d.activity.SetLimits(activity.Limits{Days: r.Save.ActivityDays, Entries: r.Save.ActivityEntries})
	d.metrics.RecordLoad(r.world.LoadTime, r.world.Report)
	d.current.Store(r)
	d.internet.Follow(r.Host.PublicURL)
	d.serving.Store(r)
	d.servePorts(r.budget)
}

func (r *run) serve(ctx context.Context) error {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	go notifySystemd(ctx, "serving", r.host.Healthy)
	close(r.serving)
	err := r.host.Run(ctx)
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

func (d *daemon) maintenance(setup setup.Setup) *worlds.Maintenance {
	return &worlds.Maintenance{
		Store:    d.store,
		Loader:   setup.Loader(),
		Version:  d.Version,
		Progress: func(string) {},
		Warn:     func(err error) { d.log.Warn().Msg(err.Error()) },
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
	for _, text := range r.Misfits {
		warn(worlds.Warning{Text: text, Advice: "put back what it lacks, or set homestead to false", Finding: table.MissingPack})
	}
	for _, text := range slices.Concat(r.Unread, r.daemon.StartWarnings) {
		warn(worlds.Warning{Text: text})
	}
	for _, text := range r.Game.Warnings {
		r.daemon.log.Warn().Msg(text) // these are for a pack's author, so they stay out of the host's status
	}
}
