package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"driftlands/internal/access"
	"driftlands/internal/admin"
	"driftlands/internal/worlds"
)

// answerSlack is how much longer than its stop time-out a server may take to answer.
const answerSlack = 20 * time.Second

// live completes a command that asks the world's server.
func live(c *cobra.Command, run func(job) error) *cobra.Command {
	addHostFlags(c, "admin-listen", "admin-token")
	c.Flags().Lookup("admin-listen").Usage = "the `address` of the server's admin API (default: as the server has posted it)"
	c.Flags().Lookup("admin-token").Usage = "that API's `token`"
	return asJob(despiteBrokenSettings(c), run)
}

// reach offers send each door that the world's server may have. It finds the world's store only if it has to.
//
// A door in the settings is not tried first for a folder, as its server may have
// overridden them. For a database it is, as the database may be what is wrong.
func (j job) reach(send func(admin.Endpoint) error) (err error) {
	settings, flagged := j.setup.Host, j.cmd.Flags().Changed("admin-listen")
	address, isFixed := dialAddress(settings.AdminListen)
	given, isGiven := admin.Endpoint{Address: address, Token: string(settings.AdminToken), World: []string{settings.World}}, isFixed && settings.AdminToken != ""
	if flagged && !isGiven {
		return settingsError{errors.New("--admin-listen: needs a port, and --admin-token")}
	}
	first := isGiven && (flagged || settings.Store != "")
	var firstErr error
	if first {
		firstErr = send(given)
		if err := firstErr; flagged || !errors.Is(err, admin.ErrNotRunning) && !errors.Is(err, admin.ErrOtherWorld) {
			return err
		}
	}
	switch j.Store, err = j.setup.findWorld(); {
	case errors.Is(err, worlds.ErrChoice) && isGiven && !first:
		return send(given)
	case err != nil && settings.Store != "" && !errors.Is(err, worlds.ErrChoice):
		return fmt.Errorf("%w\nTo reach a server without it, give that server's --admin-listen and --admin-token", err)
	case err != nil:
		return err
	}

	text, lapsed, err := j.Store.Endpoint()
	if err != nil {
		return err
	}
	posted, err := admin.ParseEndpoint(text)
	if err != nil && errors.Is(firstErr, admin.ErrStandby) {
		return firstErr
	} else if err != nil {
		return err
	}
	if err = send(posted); errors.Is(err, admin.ErrNotRunning) && settings.Store != "" && !lapsed {
		return fmt.Errorf("a server has this world, or had it moments ago, but none answers at %s; give its --admin-listen and --admin-token", posted.Address)
	}
	return err
}

// ask puts a question to the world's server. With none running, it does the
// work itself where that makes sense, and under the lock unless it only looks.
func ask[Q, A any](j job, call admin.Command[Q, A], question Q) (answer A, err error) {
	if err := call.Check(question); err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(j.ctx, j.setup.Host.StopTimeout.Value()+answerSlack)
	defer cancel()
	err = j.reach(func(door admin.Endpoint) (err error) {
		answer, err = call.Send(ctx, door, question)
		return err
	})
	if !errors.Is(err, admin.ErrNotRunning) || call.NeedsServer || j.Store == nil {
		return answer, err
	}
	s, err := j.setup.withContent()
	if err != nil {
		return answer, err
	}
	if call.Method != http.MethodGet {
		if err := j.Lock(); err != nil {
			return answer, err
		}
	}
	j.Loader = s.loader()
	loaded, err := j.Load(true)
	if err != nil {
		return answer, err
	}
	list, err := access.Read(j.Store.Access(), zerolog.Nop())
	if err != nil {
		return answer, err
	}
	url := gameURL(j.setup.Host, string(j.setup.Host.Listen))
	office := &admin.Service{World: worlds.OfflineWorld{Maintenance: j.Maintenance, Loaded: loaded}, Access: list, URL: url, Log: zerolog.Nop()}
	if answer, err = call.Run(office, j.ctx, question); err == nil && call.Method != http.MethodGet {
		j.noteOfflineChange()
	}
	return answer, err
}

// askAndReport is ask for a command that only has to print the answer.
func askAndReport[Q, A any](j job, call admin.Command[Q, A], question Q, forPeople func(io.Writer, A)) error {
	answer, err := ask(j, call, question)
	if err != nil {
		return err
	}
	return report(j.cmd, answer, func(w io.Writer) { forPeople(w, answer) })
}
