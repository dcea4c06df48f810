package main

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/base/display"
	"driftlands/internal/cli"
	"driftlands/internal/worlds/packtest"
)

// A testedPack is the result of `pack test`.
type testedPack struct {
	Passed int               `json:"passed"`
	Failed int               `json:"failed"`
	Cases  []packtest.Result `json:"cases"`
}

func newPackTest() *cobra.Command {
	c := &cobra.Command{
		Use:   "test DIR",
		Short: "Run the scenarios in a pack's tests folder",
		Long: "Run each case in DIR/tests/*.txt in a new world, under a fake clock. It needs no server, and writes nothing.\n" +
			"The packs that it requires are found beside DIR, or among the installed packs.\n" +
			"It exits with 1 if a case fails, if the pack has a mistake, or if it has no tests.",
		Example: "  driftlandsd pack test ./workshop/packs/sea_caves",
		Args:    cobra.ExactArgs(1),
	}
	return cli.Command(c, func(args []string) error {
		settings, _ := cli.LoadSettings(c, "dataDir") // only a required pack needs them, and its absence is reported
		cases, err := packtest.Run(args[0], settings.PackSource())
		if err != nil {
			return err
		}
		result := testedPack{Cases: cases}
		for _, tested := range cases {
			if tested.Failure == nil {
				result.Passed++
			} else {
				result.Failed++
			}
		}
		if err := cli.Report(c, result, result.print); err != nil || result.Failed == 0 {
			return err
		}
		return cli.Reported(errors.New("a case has failed"))
	})
}

func (r testedPack) print(w io.Writer) {
	for _, c := range r.Cases {
		name := display.Text(strings.TrimSuffix(c.File+": "+c.Title, ": "))
		if c.Failure == nil {
			fmt.Fprintln(w, "ok  ", name)
			continue
		}
		fmt.Fprintln(w, "FAIL", name)
		fmt.Fprintf(w, "     %s:%d: %s\n", display.Text(c.File), c.Failure.Line, display.Text(c.Failure.Text))
		for line := range strings.SplitSeq(c.Failure.Message, "\n") {
			fmt.Fprintln(w, "    ", display.Text(line))
		}
		for _, line := range c.Failure.Printed {
			fmt.Fprintln(w, "     printed:", display.Text(line))
		}
	}
	fmt.Fprintf(w, "%d passed, %d failed\n", r.Passed, r.Failed)
}
