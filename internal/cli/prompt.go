package cli

import (
	"bufio"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"
	"golang.org/x/term"
)

// Confirm asks before a destructive step, unless --yes was given.
func (j Job) Confirm(question string) error {
	if yes, _ := j.Cmd.Flags().GetBool("yes"); yes {
		return nil
	}
	showProgress("")
	if !term.IsTerminal(int(os.Stdin.Fd())) {
		return UsageErrorf("%s\nNothing was changed. Add --yes to go ahead", question)
	}
	if !AskYesOrNo(j.Ctx, j.Cmd, question) {
		return errors.New("nothing was changed")
	}
	return nil
}

// AskYesOrNo reads the answer from the terminal. The end of ctx counts as no.
func AskYesOrNo(ctx context.Context, c *cobra.Command, question string) bool {
	c.PrintErr(question + " [y/N] ")
	answer := make(chan string, 1)
	go func() {
		line, _ := bufio.NewReader(os.Stdin).ReadString('\n')
		answer <- strings.ToLower(strings.TrimSpace(line))
	}()
	select {
	case line := <-answer:
		return line == "y" || line == "yes"
	case <-ctx.Done():
		return false
	}
}
