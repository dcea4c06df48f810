package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/net/internet"
)

// responseSlack is added to the server's stop timeout to give the time that a command waits for a response.
const responseSlack = 20 * time.Second

// adminCommand adds the flags and the RunE of a command that calls the admin API.
func adminCommand(c *cobra.Command, run func(job) error) *cobra.Command {
	addHostFlags(c, "admin-listen", "admin-token")
	c.Flags().Lookup("admin-listen").Usage =
		"the `address` of the server's admin API (default: the one that it has published)"
	c.Flags().Lookup("admin-token").Usage = "that API's `token`"
	return jobCommand(c, despiteBrokenSettings, run)
}

func (j job) client() admin.Client {
	return admin.Client{
		Settings:     j.setup.Host,
		OnlySettings: j.cmd.Flags().Changed("admin-listen"),
		FindStore:    j.findStore,
	}
}

func (j job) responseTimeout() time.Duration { return j.setup.Host.StopTimeout.Value() + responseSlack }

// callAdmin runs a command on the world's server or, if no server is running, on the stored world.
func callAdmin[Request, Result any](j job, command admin.Command[Request, Result], request Request) (Result, error) {
	ctx, cancel := context.WithTimeout(j.ctx, j.responseTimeout())
	defer cancel()
	result, err := command.Send(ctx, j.client(), request)
	if !errors.Is(err, admin.ErrNotRunning) || command.NeedsServer || j.Store == nil {
		return result, err
	}
	if err := j.loadContent(); err != nil {
		return result, err
	}
	url := internet.StoppedGameURL(j.setup.Host)
	result, err = command.RunOffline(j.ctx, j.Maintenance, url, request)
	if err == nil && command.Changes() {
		j.noteOfflineChange()
		j.backUpChange()
	}
	if err == nil && internet.MayHaveMoved(j.setup.Host) && strings.Contains(fmt.Sprint(result), url) {
		j.cmd.PrintErrf("The server is not running, and its address may no longer be %s. "+
			"Before you send a link, start the server, and check that it prints the same address.\n", url)
	}
	return result, err
}

// callAndReport runs a command with callAdmin and prints the result.
func callAndReport[Request, Result any](
	j job, command admin.Command[Request, Result], request Request, printText func(io.Writer, Result),
) error {
	result, err := callAdmin(j, command, request)
	if err != nil {
		return err
	}
	return report(j.cmd, result, func(w io.Writer) { printText(w, result) })
}
