package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/net/internet"
)

const (
	// responseSlack is added to the server's stop timeout to give the time that a command waits for a response.
	responseSlack = 20 * time.Second
	// QueryTimeout is short, because a server that hangs must not delay a recovery.
	QueryTimeout = 3 * time.Second
)

// Call is how a command reaches a world: on its server or, if none is running or the command has no route, in its store.
// Either way the command is audited. A change to a stopped world also goes to the backups.
func Call[Request, Result any](j Job, command admin.Command[Request, Result], request Request) (result Result, err error) {
	if command.Route != "" {
		result, err = Send(j, j.ResponseTimeout(), command, request)
		if !errors.Is(err, admin.ErrNotRunning) || command.NeedsServer || j.Store == nil {
			return result, err
		}
		if err := j.LoadContent(); err != nil {
			return result, err
		}
	}
	url := internet.StoppedGameURL(j.Setup.Host)
	hasWorld := j.Store != nil // a restore may be about to bring one
	if result, err = command.RunOffline(j.Ctx, j.Maintenance, url, request); err != nil {
		return result, err
	}
	if command.Changes() {
		j.printChangedWorld()
		j.backUpChange()
	} else if command.IsAudited() && hasWorld {
		if _, err := j.ServerStatus(); errors.Is(err, admin.ErrNotRunning) {
			j.printChangedWorld()
		}
	}
	if internet.MayHaveMoved(j.Setup.Host) && strings.Contains(fmt.Sprint(result), url) {
		j.Cmd.PrintErrf("The server is not running, and its address may no longer be %s. "+
			"Before you send a link, start the server, and check that it prints the same address.\n", url)
	}
	return result, nil
}

// CallAndReport runs a command with Call and prints the result.
func CallAndReport[Request, Result any](
	j Job, command admin.Command[Request, Result], request Request, printText func(io.Writer, Result),
) error {
	result, err := Call(j, command, request)
	if err != nil {
		return err
	}
	return Report(j.Cmd, result, func(w io.Writer) { printText(w, result) })
}

// Send is the first half of Call: it asks only the server, and waits no longer than timeout.
func Send[Request, Result any](
	j Job, timeout time.Duration, command admin.Command[Request, Result], request Request,
) (Result, error) {
	client := admin.Client{
		Settings:     j.Setup.Host,
		OnlySettings: j.Cmd.Flags().Changed("admin-listen"),
		FindStore:    j.FindStore,
	}
	if j.Store != nil {
		client.Settings.World, _ = j.Store.Identify()
	}
	ctx, cancel := context.WithTimeout(j.Ctx, timeout)
	defer cancel()
	return command.Send(ctx, client, request)
}

// ResponseTimeout is how long Call waits for a server.
func (j Job) ResponseTimeout() time.Duration { return j.Setup.Host.StopTimeout.Value() + responseSlack }

// printChangedWorld says which world a command has changed without a server. The operator may have meant
// to reach a server that runs on another copy of the world.
func (j Job) printChangedWorld() {
	id, name := j.Store.Identify()
	showProgress("")
	j.Cmd.PrintErrf("The server is not running. This changed the world %q in %s\n",
		cmp.Or(name, id), display.Text(j.Store.String()))
}

// backUpChange sends a change to a stopped world to the backups, or says that they lack it.
func (j Job) backUpChange() {
	if err := j.Setup.BackUpStopped(j.Ctx, j.Maintenance); err != nil {
		j.Warn(fmt.Errorf("warning: the backups lack this change until the server's next start: %w", err))
	} else if place := j.Setup.Host.BackupTo; place != "" {
		showProgress("")
		j.Cmd.PrintErrf("The backups in %s have this change.\n", display.Text(string(place)))
	}
}
