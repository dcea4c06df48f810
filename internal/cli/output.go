package cli

import (
	"fmt"
	"io"
	"os"
	"strconv"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
	"golang.org/x/term"
)

func wantsJSON(c *cobra.Command) bool {
	asJSON, _ := strconv.ParseBool(os.Getenv("DRIFTLANDS_JSON"))
	if c.Flags().Changed("json") {
		asJSON, _ = c.Flags().GetBool("json")
	}
	return asJSON
}

// Report prints value as JSON if the user asked for JSON. Otherwise it calls printText,
// and aligns the tab-separated columns that printText writes.
func Report(c *cobra.Command, value any, printText func(io.Writer)) error {
	showProgress("")
	if wantsJSON(c) {
		_, err := fmt.Fprintf(c.OutOrStdout(), "%s\n", IndentedJSON(value))
		return err
	}
	columns := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	printText(columns)
	return columns.Flush()
}

// IndentedJSON returns the text that --json prints.
func IndentedJSON(value any) []byte {
	// Invalid UTF-8 is allowed because a path may contain it. Nothing else can make Marshal fail here.
	text, _ := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}

// showProgress replaces the progress line, if standard error is a terminal. An empty stage clears the line.
func showProgress(stage string) {
	if term.IsTerminal(int(os.Stderr.Fd())) {
		fmt.Fprintf(os.Stderr, "\r%-40s\r", stage)
	}
}
