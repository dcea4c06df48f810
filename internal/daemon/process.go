package daemon

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"os/signal"
	"sync"
	"sync/atomic"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/report/logging"
	"driftlands/internal/worlds/setup"
)

// A process has one daemon at a time, and owns what outlasts that: the log, the signals and the admin port.
// So the owner's page stays open while a new daemon takes the game's port, the router and the world.
type process struct {
	Options
	log       zerolog.Logger
	recentLog *logging.Recent
	id        string // random, so that the server knows itself through a proxy

	adminPort   port
	ownerKeys   admin.OwnerKeys
	serving     atomic.Pointer[run] // nil before the first run, and during a restart
	handingOver sync.RWMutex        // held during the last part of a reload or a restore, which the admin API waits for

	stop             context.CancelFunc // ends the process
	catchSignals     func()
	changingSettings sync.Mutex
}

func newProcess(options Options, log zerolog.Logger, recentLog *logging.Recent) *process {
	return &process{Options: options, log: log, recentLog: recentLog, id: rand.Text()}
}

// A restart is a request to replace the daemon.
type restart struct {
	// whileStopped runs when the daemon has let go of the world.
	whileStopped func(context.Context) error
	// done gets the outcome once a daemon is serving again, or none will.
	done chan error
}

var errStopped = errors.New("the server has stopped")

// serve runs the first daemon and its successors. The admin port closes last, because it may still have to answer a
// `stop` command.
func (p *process) serve(ctx context.Context, d *daemon) error {
	ctx, p.stop = context.WithCancel(ctx)
	defer p.stop()
	defer p.adminPort.close(lastAnswersTimeout)
	p.catchSignals = sync.OnceFunc(func() {
		signalled, _ := signal.NotifyContext(ctx, stopSignals()...) // never released, so that no signal cuts the final flush short
		context.AfterFunc(signalled, notifyStopping)
		context.AfterFunc(signalled, p.stop)
	})
	err := d.serve(ctx)
	for order := d.restart.Load(); order != nil; order = d.restart.Load() {
		if err != nil || ctx.Err() != nil {
			order.done <- cmp.Or(err, errStopped)
			break
		}
		d, err = p.serveNext(ctx, d, order)
	}
	return err
}

// serveNext returns a daemon when that has ended. If it cannot start with the settings as they are now, one with the
// former settings takes its place.
func (p *process) serveNext(ctx context.Context, before *daemon, order *restart) (*daemon, error) {
	p.serving.Store(nil)
	former := before.current.Load().Setup
	working, stopWorking := context.WithCancel(ctx)
	go notifySystemd(working, "restarting", func() bool { return true })
	outcome := order.whileStopped(ctx)
	stopWorking()

	serveWith := func(s setup.Setup) (d *daemon, hasServed bool, err error) {
		d = newDaemon(p, s)
		if s.Host.Listen == former.Host.Listen {
			d.gameAddress = before.gamePort.address().String() // which matters if the setting leaves the port to the system
		}
		d.onServing = func() { order.done <- outcome }
		err = d.serve(ctx)
		return d, d.current.Load() != nil, err
	}
	wanted, err := p.readSetup(former)
	if err == nil {
		d, hasServed, serveErr := serveWith(wanted)
		if err = serveErr; hasServed {
			return d, err
		}
	}
	outcome = cmp.Or(outcome, fmt.Errorf("the server could not start that way: %w", cmp.Or(err, errStopped)))
	p.log.Warn().Err(outcome).Msg("going back to the former settings")
	d, hasServed, err := serveWith(former)
	if !hasServed {
		order.done <- errors.Join(outcome, errStopped)
	}
	return d, err
}

// readSetup returns what a new daemon starts with.
func (p *process) readSetup(former setup.Setup) (s setup.Setup, err error) {
	if s.Settings, err = p.ReadSettings(); err != nil {
		return s, err
	}
	s.Catalog = former.Catalog
	s.Host.KeepUntilNewProcess(former.Host)
	if err := setup.CheckAgreement(s.Host); err != nil {
		return s, err
	}
	err = s.LoadContent()
	return s, err
}

// Restart implements admin.Server.
func (r *run) Restart(whileStopped func(context.Context) error) error {
	d := r.daemon
	done, err := r.beginChange()
	if err != nil {
		return err
	}
	defer done()
	if d.plannedStop.Load() != nil {
		return admin.Refusal("a stop is planned; call it off first")
	}
	order := &restart{whileStopped, make(chan error, 1)}
	if !d.restart.CompareAndSwap(nil, order) {
		return errStopped
	}
	d.end()
	return <-order.done
}

// Service implements admin.Server.
func (r *run) Service() *admin.Service { return cmp.Or(r.daemon.serving.Load(), r).service }
