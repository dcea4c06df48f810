package daemon

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/disk"
	"driftlands/internal/config"
	"driftlands/internal/net/internet"
	"driftlands/internal/worlds/setup"
)

const (
	// trialTimeout is how long a change waits for the router, the authority, the tunnel or the first backup.
	trialTimeout = 75 * time.Second
	trialPeriod  = 50 * time.Millisecond
)

// ChangeSettings implements admin.Server.
func (r *run) ChangeSettings(ctx context.Context, change setup.Change) (result admin.ReloadResult, err error) {
	p := r.daemon.process
	if !p.changingSettings.TryLock() {
		return result, admin.Refusal("another change of the settings is under way")
	}
	defer p.changingSettings.Unlock()
	edit, err := r.PlanChange(change)
	if err != nil {
		return result, admin.InvalidRequest(err)
	}
	if err := edit.Write(disk.OS{}); err != nil {
		return result, fmt.Errorf("%w\nNothing was changed", err)
	}
	ctx = context.WithoutCancel(ctx) // a page that is closed must not leave the change half made
	result, err = r.applySettings(ctx)
	applied := p.serving.Load()
	if err == nil && applied != nil {
		var warning string
		if warning, err = applied.try(ctx, r.Host); warning != "" {
			result.Warnings = append(result.Warnings, warning)
		}
	} else {
		applied = nil
	}
	if err == nil {
		return result, nil
	}
	if revertErr := edit.Revert(disk.OS{}); revertErr != nil {
		return result, fmt.Errorf("%w\nPutting %s back has failed too: %w", err, edit.Path, revertErr)
	}
	if applied != nil {
		if _, undoErr := applied.applySettings(ctx); undoErr != nil {
			return result, fmt.Errorf("%w\nThe file is as it was, but the server has not gone back to it: %w", err, undoErr)
		}
	}
	return result, fmt.Errorf("%w\nThe settings are as they were", err)
}

// applySettings reloads or, if the files ask for more than a reload can do, restarts.
func (r *run) applySettings(ctx context.Context) (result admin.ReloadResult, err error) {
	wanted, err := r.daemon.ReadSettings()
	if err != nil {
		return result, err
	}
	result.NeedsRestart = wanted.Host.KeepUntilNewProcess(r.Host)
	if len(wanted.Host.KeepUntilRestart(r.Host)) == 0 {
		return r.Reload(ctx)
	}
	return result, r.Restart(func(context.Context) error { return nil })
}

// try finds out whether what has changed since some former settings works. What may yet work is only a warning.
func (r *run) try(ctx context.Context, former config.Host) (warning string, err error) {
	h, d := r.Host, r.daemon
	await := func(hasOutcome func() bool) bool {
		for deadline := time.Now().Add(trialTimeout); !hasOutcome(); {
			if time.Now().After(deadline) || !d.pause(trialPeriod) {
				return false
			}
		}
		return true
	}
	hasNewWay := h.HTTPS != former.HTTPS || h.OpenRouter != former.OpenRouter || h.Tunnel != former.Tunnel || h.PublicURL != former.PublicURL
	if hasNewWay && h.ReachesOut() {
		if !await(func() bool { return !d.internet.Health().IsPending }) {
			warning = "the way for friends has not been confirmed yet; the server keeps trying"
		} else if found := obstacles(d.internet.Health()); len(found) > 0 {
			advice := strings.TrimSuffix(found[0].Advice, "; the server retries by itself") // it will not, after the rollback
			return "", fmt.Errorf("%s.\nWhat to do: %s", found[0].Text, advice)
		}
	} else if hasNewWay && h.PublicURL != "" {
		// Many routers cannot reach their own public address from inside, so friends may get through nonetheless.
		if err := internet.CheckURL(ctx, r.gameURL(), d.id); err != nil {
			warning = err.Error()
		}
	}
	if h.BackupTo != former.BackupTo && h.BackupTo != "" {
		backups := r.host.Backups
		if !await(func() bool { return backups.Health().LastSentT != 0 || backups.Health().Problem != "" }) {
			warning = "the first backup has not arrived yet; the server keeps trying"
		} else if problem := backups.Health().Problem; problem != "" {
			return "", errors.New("backups cannot go there: " + problem)
		}
	}
	return warning, nil
}
