package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"driftlands/internal/admin"
	"driftlands/internal/net/internet"
)

// responseSlack is added to the server's stop timeout to give the time that a command waits for a response.
const responseSlack = 20 * time.Second

func (j Job) Client() admin.Client {
	return admin.Client{
		Settings:     j.Setup.Host,
		OnlySettings: j.Cmd.Flags().Changed("admin-listen"),
		FindStore:    j.FindStore,
	}
}

func (j Job) ResponseTimeout() time.Duration { return j.Setup.Host.StopTimeout.Value() + responseSlack }

// Call runs a command on the world's server or, if no server is running, on the stored world.
func Call[Request, Result any](j Job, command admin.Command[Request, Result], request Request) (Result, error) {
	ctx, cancel := context.WithTimeout(j.Ctx, j.ResponseTimeout())
	defer cancel()
	result, err := command.Send(ctx, j.Client(), request)
	if !errors.Is(err, admin.ErrNotRunning) || command.NeedsServer || j.Store == nil {
		return result, err
	}
	if err := j.LoadContent(); err != nil {
		return result, err
	}
	url := internet.StoppedGameURL(j.Setup.Host)
	result, err = command.RunOffline(j.Ctx, j.Maintenance, url, request)
	if err == nil && command.Changes() {
		j.NoteOfflineChange()
		j.BackUpChange()
	}
	if err == nil && internet.MayHaveMoved(j.Setup.Host) && strings.Contains(fmt.Sprint(result), url) {
		j.Cmd.PrintErrf("The server is not running, and its address may no longer be %s. "+
			"Before you send a link, start the server, and check that it prints the same address.\n", url)
	}
	return result, err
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
