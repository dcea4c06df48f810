package main

import (
	"crypto/tls"
	"fmt"
	"io"
	"net/http"
	"time"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newHealthcheck() *cobra.Command {
	c := &cobra.Command{
		Use:     "healthcheck",
		Short:   "Exit 0 if the server on this machine is ticking",
		Long:    "Exit 0 if /healthz on the --listen port answers 200. It uses TLS if --tls-cert is set.",
		Example: "  driftlandsd healthcheck --listen :9000",
	}
	cli.AddHostFlags(c, "listen", "tls-cert", "https")
	return cli.Command(c, func([]string) error {
		settings, err := cli.LoadSettings(c, "listen", "dataDir")
		if err != nil {
			return err
		}
		address, isFixed := admin.DialAddress(string(settings.Host.Listen))
		if !isFixed {
			return cli.UsageErrorf("--listen: name the port that the server picked, not 0")
		}
		url := "http://" + address + "/healthz" // --https answers this too, even before it has a certificate
		if settings.Host.TLSCert != "" {
			url = "https://" + address + "/healthz"
		}
		// The client uses no proxy. It does not verify the certificate, which is issued for the public name
		// and not for this address. That is safe because the request contains no secret.
		client := http.Client{
			Timeout:   3 * time.Second,
			Transport: &http.Transport{TLSClientConfig: &tls.Config{InsecureSkipVerify: true}},
		}
		response, err := client.Get(url)
		if err != nil {
			return fmt.Errorf("the server does not answer: %w", err)
		}
		defer response.Body.Close()
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s answers %d", url, response.StatusCode)
		}
		return cli.Report(c, map[string]bool{"ok": true}, func(w io.Writer) { fmt.Fprintln(w, "ok") })
	})
}
