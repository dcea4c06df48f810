package daemon

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/admin"
	"driftlands/internal/game/content"
	"driftlands/internal/host"
	"driftlands/internal/persist"
	"driftlands/internal/report/webhook"
	"driftlands/internal/worlds"
	"driftlands/internal/worlds/setup"
)

// Reload implements admin.Server.
func (r *run) Reload(ctx context.Context) (result admin.ReloadResult, err error) {
	done, err := r.beginChange()
	if err != nil {
		return result, err
	}
	defer done()
	setup, needsRestart, err := r.readSetupAgain()
	if err == nil {
		_, err = setup.Loader().Decode(r.host.Document())
	}
	if err != nil {
		return result, admin.InvalidRequest(fmt.Errorf("%w\nNothing was reloaded, and the game goes on", err))
	}
	next, err := r.handOver(ctx, setup, webhook.Reloaded,
		func(_ context.Context, final *persist.Document) (*persist.Document, error) { return final, nil })
	if err != nil {
		return result, unlessSaved("nothing was reloaded", err)
	}
	return admin.ReloadResult{
		Packs:        r.logPackChanges(next),
		NeedsRestart: needsRestart,
		Warnings:     slices.Concat(next.host.Status().Warnings, next.Game.HostWarnings),
	}, nil
}

// logPackChanges logs and returns the packs that came, went or changed between this run and the next.
func (r *run) logPackChanges(next *run) []content.PackChange {
	changes := content.ComparePacks(r.Game, next.Game)
	for _, change := range changes {
		r.daemon.log.Info().Str("pack", string(change.Prefix)).Msg("the reload " + change.String())
	}
	return changes
}

// readSetupAgain refuses settings that the next start of the process would refuse too.
func (r *run) readSetupAgain() (setup setup.Setup, needsRestart []string, err error) {
	settings, err := r.daemon.ReadSettings()
	if err != nil {
		return setup, nil, err
	}
	setup.Settings = settings
	setup.Catalog = r.Catalog
	if _, err := setup.LoadCertificate(zerolog.Nop()); err != nil {
		return setup, nil, err
	}
	needsRestart = setup.Host.KeepUntilRestart(r.Host)
	loadErr := setup.LoadContent()
	err = cmp.Or(setup.CheckZipsInUse(r.Packs), loadErr)
	return setup, needsRestart, err
}

// Restore implements admin.Server.
func (r *run) Restore(ctx context.Context, order admin.Restore) error {
	done, err := r.beginChange()
	if err != nil {
		return err
	}
	ended := make(chan struct{})
	defer close(ended)
	defer done()
	if order.InSecs > 0 {
		err = r.warnOfRestore(ctx, order, ended)
	}
	if err == nil {
		err = order.StillAllowed()
	}
	if err == nil {
		order.Maintenance.Loader.Now = time.Now().Unix() // the pin is of the countdown's end
		pin := func(ctx context.Context, final *persist.Document) (*persist.Document, error) {
			return order.Maintenance.PinFinal(ctx, order.Plan, final)
		}
		_, err = r.handOver(ctx, r.Setup, webhook.Restored, pin)
	}
	if err != nil && order.InSecs > 0 {
		r.host.Announce("The world stays as it is after all.")
	}
	return unlessSaved("nothing was restored", err)
}

var (
	errStoppedAfterSaving = admin.Refusal("the server stopped meanwhile; the change is saved")
	errChangeUnderWay     = admin.Refusal("another reload or restore is under way")
	errJustChanged        = admin.Refusal("the world has just been reloaded or restored; look at it again first")
)

// unlessSaved says that nothing has changed, unless the error is nil or says otherwise.
func unlessSaved(unchanged string, err error) error {
	if err == nil || errors.Is(err, errStoppedAfterSaving) {
		return err
	}
	return fmt.Errorf("%s: %w", unchanged, err)
}

// beginChange lets one reload or restore go on at a time, and only of the run that is serving.
func (r *run) beginChange() (done func(), err error) {
	if !r.daemon.changing.TryLock() {
		return nil, errChangeUnderWay
	}
	if r.host.Successor() != nil {
		r.daemon.changing.Unlock()
		return nil, errJustChanged
	}
	return r.daemon.changing.Unlock, nil
}

// handOver returns the next run when that is serving. chooseSave gets the final state of this run.
func (r *run) handOver(
	ctx context.Context, setup setup.Setup, event webhook.Kind,
	chooseSave func(ctx context.Context, final *persist.Document) (*persist.Document, error),
) (*run, error) {
	d := r.daemon
	d.handingOver.Lock()
	defer d.handingOver.Unlock()
	// The function below may outlast a handover that has failed, so it shares no variable with this one.
	prepared := make(chan *run, 1)
	err := r.host.HandOver(ctx, func(ctx context.Context, final *persist.Document) (*host.Host, error) {
		save, err := chooseSave(ctx, final)
		if err != nil {
			return nil, err
		}
		world, err := r.world.Next(save, withinBudget(setup).Loader(), d.log)
		if err == nil {
			err = world.StartScripts(ctx, d.maintenance(setup), d.log)
		}
		if errors.As(err, new(worlds.MigrationError)) {
			err = admin.InvalidRequest(err)
		}
		if err != nil {
			return nil, err
		}
		next := d.newRun(setup, world, event)
		prepared <- next
		return next.host, nil
	})
	if err != nil {
		d.log.Warn().Err(err).Msg("the run goes on, because the next could not take over")
		return nil, err
	}
	next := <-prepared
	select {
	case d.next <- next:
	case <-d.released:
		return nil, errStoppedAfterSaving
	}
	<-next.serving
	return next, nil
}
