package main

import (
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"driftlands/internal/admin"
	"driftlands/internal/base/display"
	"driftlands/internal/cli"
)

func newUndo() *cobra.Command {
	c := &cobra.Command{
		Use:   "undo --player NAME --since TIME",
		Short: "Take back what one player did, and leave everyone else's work",
		Long: "Rebuild what one player demolished, remove what they built, and put back what they took.\n" +
			"It first shows what it would do, and pins the present world. The others can play on meanwhile.\n" +
			"It all happens in one tick. If two players had the name in that time, give the player's key.",
		Example: "  driftlandsd undo --player Ada --since \"1h ago\" --yes\n" +
			"  driftlandsd undo --dry-run --player Ada --since \"2h ago\" --until \"1h ago\"",
	}
	var request admin.UndoRequest
	c.Flags().StringVar(&request.Player, "player", "", "the player's `name`, present or former, or their key")
	cli.AddSpanFlags(c)
	dryRun := c.Flags().Bool("dry-run", false, "show what it would do, and change nothing")
	_ = c.MarkFlagRequired("player") // cannot fail, because the flags exist
	_ = c.MarkFlagRequired("since")
	return cli.WorldCommand(c, cli.NeedsAPI|cli.NeedsLock|cli.NeedsConsent, func(j cli.Job) (err error) {
		if request.SinceT, request.UntilT, err = cli.SpanFlags(c); err != nil {
			return err
		}
		result, err := cli.Call(j, admin.PreviewUndo, request)
		if err != nil {
			return err
		}
		if !*dryRun && len(result.Changes) > 0 {
			if err := j.Confirm(describeUndo(result, "Undoing what %s did means:") + "Undo it?"); err != nil {
				return err
			}
			request.Player = result.Player
			if result, err = cli.Call(j, admin.Undo, request); err != nil {
				return err
			}
		}
		result.DryRun = *dryRun
		return cli.Report(c, result, func(w io.Writer) { printUndo(j, w, result) })
	})
}

func printUndo(j cli.Job, w io.Writer, r admin.UndoResult) {
	switch {
	case len(r.Changes) == 0 && len(r.Skipped) > 0:
		fmt.Fprint(w, describeUndo(r, "Nothing that %s did in that time can be undone now."))
	case len(r.Changes) == 0:
		fmt.Fprint(w, describeUndo(r, "%s did nothing in that time that can still be undone."))
	case r.DryRun:
		fmt.Fprint(w, describeUndo(r, "Undoing what %s did would mean:"))
	default:
		fmt.Fprint(w, describeUndo(r, "Undid what %s did:"))
		fmt.Fprintf(w, "The whole world as it was before is snapshot %d.\n", r.Snapshot.ID)
		fmt.Fprintf(w, "To go back to it: %s --live\n", j.Setup.RestoreCommand(j.Store, r.Snapshot.ID))
	}
}

// describeUndo takes a heading with a place for the player's name.
func describeUndo(r admin.UndoResult, heading string) string {
	text := fmt.Sprintf(heading, display.Text(r.Name)) + "\n"
	if len(r.Changes) > 0 {
		text += changeList(r.Changes)
	}
	if len(r.Skipped) > 0 {
		text += "Not undone:\n" + changeList(r.Skipped) + "A later undo tries these again, except for what lies before a gap.\n"
	}
	return text
}
