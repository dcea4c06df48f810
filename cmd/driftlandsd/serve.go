package main

import (
	"fmt"
	"io"
	"os"
	"regexp"
	"strings"

	"github.com/mattn/go-colorable"
	"github.com/mdp/qrterminal/v3"
	"github.com/rs/zerolog"
	"github.com/spf13/cobra"
	"golang.org/x/term"

	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/config"
	"driftlands/internal/daemon"
	"driftlands/internal/net/internet"
	"driftlands/internal/worlds/setup"
)

func newServe() *cobra.Command {
	c := &cobra.Command{
		Use:   "serve",
		Short: "Host a world",
		Long: "Host a world and print the link to send to friends. If the data folder or the database has no world at all,\n" +
			"and --world is not given, make one. Ctrl-C saves and stops.",
		Example: "  driftlandsd serve\n  driftlandsd serve --https --open-router\n" +
			"  driftlandsd serve --world home --listen :9000 --max-players 8",
		Args:       cobra.NoArgs,
		SuggestFor: []string{"start", "host"},
	}
	cli.AddHostFlags(c)
	watch := c.Flags().Bool("watch", false, "reload whenever a file of a pack, the content or the settings is saved")
	open := c.Flags().Bool("open", false, "open the owner's page in a browser, also if the world is being served already")
	c.Flags().Bool("hide-invite", false, "print the link without its invite, for output that goes to a shared log")
	c.RunE = cli.MarkRunErrors(func(c *cobra.Command, _ []string) error {
		if *open && openRunningServersPage(c) {
			return nil
		}
		setup, err := cli.LoadSetup(c, cli.NeedsContent)
		if err != nil {
			return err
		}
		setup.AllowUpgrade()
		if err := agreeToTerms(c, setup); err != nil {
			return err
		}
		err = daemon.Serve(c.Context(), setup, daemon.Options{
			Version:       version,
			Watch:         *watch,
			StartWarnings: cli.ZoneWarnings(),
			ReadSettings:  func() (config.Settings, error) { return cli.LoadSettings(c) },
			OnBanner:      func(banner daemon.Banner) { printBanner(c, banner) },
			OnOwnerLink:   func(link string) { showOwnerLink(c, link, *open) },
		})
		if err != nil {
			return cli.Reported(err)
		}
		return nil
	})
	return c
}

// agreeToTerms asks the host to accept the certificate authority's terms, unless they have done so.
func agreeToTerms(c *cobra.Command, s setup.Setup) error {
	lacking := setup.CheckAgreement(s.Host)
	if lacking == nil {
		return nil
	}
	if _, err := s.LoadCertificate(zerolog.Nop()); err != nil { // first, so that nobody is asked in vain
		return err
	}
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return lacking
	}
	authority := internet.AuthorityOf(s.Host)
	terms := setup.TermsOf(s.Host)
	if meta, err := authority.Describe(c.Context()); err == nil && meta.TermsOfService != "" {
		terms = meta.TermsOfService
	}
	question := "The certificate authority publishes the name or the address that it certifies. Its terms are at\n" +
		display.Text(terms) + "\nDo you accept them?"
	if !cli.AskYesOrNo(c.Context(), c, question) {
		return cli.UsageErrorf("--https: the terms were not accepted, so nothing was started")
	}
	return authority.RecordAgreement()
}

var inviteInLink = regexp.MustCompile(`#invite=\S+`)

func printBanner(c *cobra.Command, banner daemon.Banner) {
	if hide, _ := c.Flags().GetBool("hide-invite"); hide && inviteInLink.MatchString(banner.Text) {
		const note = "That link lacks its invite. `driftlandsd invite list` shows the whole link.\n"
		banner = daemon.Banner{Text: inviteInLink.ReplaceAllString(banner.Text, "") + note}
	}
	if banner.Link != "" && term.IsTerminal(int(os.Stdout.Fd())) {
		printQR(colorable.NewColorableStdout(), banner.Link)
	}
	fmt.Fprint(c.OutOrStdout(), banner.Text)
}

// printQR sets its own colors, because a code is dark on light whatever the terminal's theme is.
func printQR(w io.Writer, text string) {
	const whiteOnBlack, reset = "\x1b[97;40m", "\x1b[0m"
	var code, colored strings.Builder
	qrterminal.GenerateHalfBlock(text, qrterminal.L, &code)
	for line := range strings.Lines(code.String()) {
		colored.WriteString(whiteOnBlack + strings.TrimSuffix(line, "\n") + reset + "\n")
	}
	fmt.Fprint(w, colored.String()) // in one piece, so that no line of the log gets into it
}
