package main

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/go-json-experiment/json"
	"github.com/go-json-experiment/json/jsontext"
	"github.com/spf13/cobra"
)

func addJSONFlag(c *cobra.Command) { c.Flags().Bool("json", false, "print one JSON value") }

func wantsJSON(c *cobra.Command) bool {
	text, _ := given(c, "json")
	asJSON, _ := strconv.ParseBool(text)
	return asJSON
}

// report prints value for scripts, or else lets forPeople write, in tab-separated columns.
func report(c *cobra.Command, value any, forPeople func(io.Writer)) error {
	showStage("")
	if wantsJSON(c) {
		_, err := fmt.Fprintf(c.OutOrStdout(), "%s\n", indented(value))
		return err
	}
	columns := tabwriter.NewWriter(c.OutOrStdout(), 0, 0, 2, ' ', 0)
	forPeople(columns)
	return columns.Flush()
}

func indented(value any) []byte {
	// A path need not be UTF-8, and nothing else can fail.
	text, _ := json.Marshal(value, jsontext.WithIndent("  "), jsontext.AllowInvalidUTF8(true), json.Deterministic(true))
	return text
}

// printable keeps text from a save or a folder's name from steering the terminal.
func printable(text string) string {
	if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) && r != '\u200d' }) { // which joins emoji
		return strconv.QuoteToGraphic(text)
	}
	return text
}

var plainWord = regexp.MustCompile(`^[\w./:=@+-]+$`)

// shellWord is for a command that the reader may paste.
func shellWord(word string) string {
	if plainWord.MatchString(word) {
		return word
	}
	return "'" + strings.ReplaceAll(printable(word), "'", `'\''`) + "'"
}
