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

// report prints value as JSON if the user asked for JSON. Otherwise it calls printText,
// and aligns the tab-separated columns that printText writes.
func report(c *cobra.Command, value any, printText func(io.Writer)) error {
	showProgress("")
	if wantsJSON(c) {
		_, err := fmt.Fprintf(c.OutOrStdout(), "%s\n", indentedJSON(value))
		return err
	}
	columns := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	printText(columns)
	return columns.Flush()
}

func indentedJSON(value any) []byte {
	// Invalid UTF-8 is allowed because a path may contain it. Nothing else can make Marshal fail here.
	text, _ := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}
