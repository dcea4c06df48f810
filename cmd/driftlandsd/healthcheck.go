package main

import (
	"crypto/tls"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"
)

func newHealthcheck() *cobra.Command {
	c := &cobra.Command{
		Use:     "healthcheck",
		Short:   "Exit 0 if the server on this machine is ticking",
		Example: "  driftlandsd healthcheck --listen :9000",
		Args:    cobra.NoArgs,
		RunE: runs(func(c *cobra.Command, _ []string) error {
			settings, err := loadSettings(c)
			if err != nil {
				return err
			}
			address, isFixed := dialAddress(settings.Host.Listen)
			if !isFixed {
				return settingsError{errors.New("--listen: name the port that the server picked, not 0")}
			}
			url := scheme(settings.Host) + address + "/healthz"
			// Never through a proxy. A certificate is for the public name, and no secret is sent.
			direct := http.Client{Timeout: 3 * time.Second, Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}}}
			response, err := direct.Get(url)
			if err != nil {
				return fmt.Errorf("the server does not answer: %w", err)
			}
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				return fmt.Errorf("%s answers %d", url, response.StatusCode)
			}
			return report(c, map[string]bool{"ok": true}, func(w io.Writer) { fmt.Fprintln(w, "ok") })
		}),
	}
	addHostFlags(c, "listen", "tls-cert")
	addJSONFlag(c)
	return c
}
