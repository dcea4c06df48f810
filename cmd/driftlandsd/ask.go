package main

import (
	"cmp"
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
	return asJob(withoutContent(c), run)
}

// givenDoor returns the admin API that the settings name in full, if they do.
func (j job) givenDoor() (admin.Door, bool) {
	settings := j.setup.Host
	address, isFixed := dialAddress(settings.AdminListen)
	door := admin.Door{Address: address, Token: string(settings.AdminToken), World: []string{settings.World}}
	return door, isFixed && door.Token != ""
}

// findDoor prefers what a server has posted in a folder to settings, which the
// server may have overridden. It does not ask a database first, as that may be what is wrong.
func (j job) findDoor() (door admin.Door, err error) {
	door, isGiven := j.givenDoor()
	if flagged := j.cmd.Flags().Changed("admin-listen"); flagged && !isGiven {
		return door, settingsError{errors.New("--admin-listen: needs a port, and --admin-token")}
	} else if isGiven && (flagged || j.setup.Host.Store != "") {
		return door, nil
	}
	if j.Store, err = j.setup.findWorld(); isGiven && errors.Is(err, worlds.ErrChoice) {
		return door, nil
	} else if err != nil {
		return door, err
	}
	text, err := j.Store.Door()
	if err != nil {
		return door, err
	}
	return admin.ReadDoor(text)
}

// confirmStopped judges a door that did not answer. A database's world may be served on another machine.
func (j job) confirmStopped(door admin.Door) (err error) {
	if j.Store == nil {
		if j.Store, err = j.setup.findWorld(); err != nil {
			return fmt.Errorf("%w at %s", admin.ErrNotRunning, door.Address)
		}
	}
	if door.Address == "" || door.Run != "" && j.setup.Host.Store == "" {
		return nil
	}
	if posted, err := j.Store.Door(); err != nil || posted == nil {
		return err
	}
	return fmt.Errorf("a server has this world, or had it moments ago, but none answers at %s; give its --admin-listen and --admin-token", door.Address)
}

// ask puts a question to the world's server. With none running, it does the
// work itself where that makes sense, and under the lock unless it only looks.
func ask[Q, A any](j job, call admin.Call[Q, A], question Q) (answer A, err error) {
	if err := call.Check(question); err != nil {
		return answer, err
	}
	ctx, cancel := context.WithTimeout(j.ctx, j.setup.Host.StopTimeout.Value()+answerSlack)
	defer cancel()
	door, err := j.findDoor()
	if err == nil {
		answer, err = call.Send(ctx, door, question)
	}
	if !errors.Is(err, admin.ErrNotRunning) {
		return answer, err
	}
	if doubt := j.confirmStopped(door); doubt != nil || call.NeedsServer {
		return answer, cmp.Or(doubt, err)
	}
	if call.Method != http.MethodGet {
		if err := j.Lock(); err != nil {
			return answer, err
		}
	}
	s, err := j.setup.withContent()
	if err != nil {
		return answer, err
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
	return call.Run(&admin.Office{World: worlds.Stopped{Workshop: j.Workshop, Loaded: loaded}, Access: list, URL: url, Log: zerolog.Nop()}, j.ctx, question)
}

// askAndReport is ask for a command that only has to print the answer.
func askAndReport[Q, A any](j job, call admin.Call[Q, A], question Q, forPeople func(io.Writer, A)) error {
	answer, err := ask(j, call, question)
	if err != nil {
		return err
	}
	return report(j.cmd, answer, func(w io.Writer) { forPeople(w, answer) })
}
