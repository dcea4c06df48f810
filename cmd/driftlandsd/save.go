package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/cli"
)

func newSave() *cobra.Command {
	c := &cobra.Command{
		Use:     "save",
		Short:   "Return once everything so far is on disk, positions too",
		Long:    "Return once everything so far is on disk, positions too, or fail after the server's --stop-timeout.",
		Example: "  driftlandsd save && driftlandsd snapshot create",
	}
	return cli.WorldCommand(c, cli.NeedsAPI, func(j cli.Job) error {
		return cli.CallAndReport(j, admin.Save, admin.Empty{}, func(w io.Writer, _ admin.SaveResult) {
			fmt.Fprintln(w, "Everything is on disk.")
		})
	})
}
