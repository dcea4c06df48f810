package main

import (
	"fmt"
	"io"
	"strconv"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
)

func addJSONFlag(c *cobra.Command) { c.Flags().Bool("json", false, "print one JSON value") }

func wantsJSON(c *cobra.Command) bool {
	text, _ := flagOrEnv(c, "json")
	asJSON, _ := strconv.ParseBool(text)
	return asJSON
}

// report prints value for scripts, or else lets printText write, in tab-separated columns.
func report(c *cobra.Command, value any, printText func(io.Writer)) error {
	showStage("")
	if wantsJSON(c) {
		_, err := fmt.Fprintf(c.OutOrStdout(), "%s\n", indented(value))
		return err
	}
	columns := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	printText(columns)
	return columns.Flush()
}

func indented(value any) []byte {
	// A path need not be UTF-8, and nothing else can fail.
	text, _ := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}
