package main

import (
	"strings"
	"testing"

	"github.com/spf13/cobra"
)

func TestEveryHelpHasAnExample(t *testing.T) {
	for queue := []*cobra.Command{newRoot()}; len(queue) > 0; queue = append(queue[1:], queue[0].Commands()...) {
		if c := queue[0]; !strings.Contains(c.Example, c.CommandPath()) {
			t.Errorf("%s has the example %q", c.CommandPath(), c.Example)
		}
	}
}
