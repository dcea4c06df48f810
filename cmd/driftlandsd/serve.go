package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/signal"
	"strings"
	"syscall"
	"time"

	"github.com/rs/zerolog"
	"github.com/spf13/cobra"

	"driftlands/internal/host"
	"driftlands/internal/persist"
	"driftlands/internal/worlds"
)

func newServe() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve",
		Short: "Host a world",
		Long: "Host a world and print the link to send to friends. If the data folder has no world at all,\n" +
			"make one. Ctrl-C saves and stops.",
		Example: "  driftlandsd serve\n  driftlandsd serve --world home --listen :9000 --max-players 8",
		Args:    cobra.NoArgs,
		RunE: runs(func(c *cobra.Command, _ []string) error {
			s, err := loadSetup(c)
			if err != nil {
				return err
			}
			signal.Ignore(syscall.SIGPIPE)
			log, stopLog := startLog(s.Host)
			defer stopLog()
			if err := serve(c.Context(), s, c.OutOrStdout(), log); err != nil {
				log.Error().Msg(err.Error())
				return loggedError{err}
			}
			return nil
		}),
	}
	addHostFlags(c)
	return c
}

func serve(ctx context.Context, s setup, stdout io.Writer, log zerolog.Logger) error {
	loader := s.loader()
	if s.Host.World == "" {
		made, err := dataDir(s.Settings).Create(worlds.Plan{Seed: newSeed(), OnlyFirst: true}, loader)
		if err != nil {
			return err
		}
		if made.Path != "" {
			log.Info().Str("path", made.Path).Msg("world created")
		}
	}
	folder, err := s.findWorld()
	if err != nil {
		return err
	}
	world, err := worlds.Open(folder, loader, string(s.Host.Invite), log)
	if errors.Is(err, persist.ErrNoWholeSave) {
		return withRestoreAdvice(ctx, err, s, folder)
	} else if err != nil {
		return err
	}
	defer world.Close()

	listener, err := net.Listen("tcp", string(s.Host.Listen))
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	h := host.New(world, s.Settings, version, log)
	h.History = worlds.NewKeeper(world, s.retention(), version, log)
	if err := h.Boot(time.Now()); err != nil {
		return err
	}
	// Until here a signal may end the process, even on a disk that hangs: every
	// write so far was atomic, and nobody has played.
	ctx = untilSignal(ctx)
	log.Info().Stringer("address", listener.Addr()).Str("version", version).Msg("listening")
	// On its own goroutine, because a console with text selected blocks its writers.
	go fmt.Fprintf(stdout, "Send this link to your friends:\n%s\n", inviteLink(listener.Addr().(*net.TCPAddr), world.Access.StandingInvite()))
	return h.Run(ctx, listener)
}

// untilSignal never lets go of the signals, so a second one cannot cut the final flush short.
func untilSignal(ctx context.Context) context.Context {
	signals := []os.Signal{syscall.SIGTERM, syscall.SIGINT}
	if !signal.Ignored(syscall.SIGHUP) { // as it is under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, _ = signal.NotifyContext(ctx, signals...)
	return ctx
}

func inviteLink(listening *net.TCPAddr, invite string) string {
	address := *listening
	if address.IP.IsUnspecified() {
		address.IP = lanAddress()
	}
	return "http://" + address.String() + "/#invite=" + strings.ReplaceAll(url.QueryEscape(invite), "+", "%20")
}

// lanAddress returns an IPv4 address of this machine that others might reach.
func lanAddress() net.IP {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		addresses, _ := i.Addrs()
		for _, a := range addresses {
			if n, ok := a.(*net.IPNet); ok && i.Flags&net.FlagRunning != 0 && n.IP.To4() != nil && n.IP.IsGlobalUnicast() {
				return n.IP
			}
		}
	}
	return net.IPv4(127, 0, 0, 1)
}
