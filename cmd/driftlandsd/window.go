package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"driftlands/internal/cli"
)

// On Windows, a program that is started by a double click or a shortcut gets a console window of its own,
// which disappears when the program ends. Nobody can type a command there, or read the output afterwards.

// runInOwnWindow serves and opens the owner's page unless the arguments ask for something else, and keeps the window open while there is
// something to read. It returns the exit code.
func runInOwnWindow(root *cobra.Command, args []string) int {
	if impliesServe(root, args) {
		args = append([]string{"serve", "--open"}, args...)
	}
	command, _, _ := root.Find(args) // Execute reports any mistake
	serves := command.CommandPath() == "driftlandsd serve" && !slices.ContainsFunc(args, asksForInformation)
	if serves {
		fmt.Println("The world runs while this window is open. Closing it saves and stops.")
	}
	root.SetArgs(args)
	code := cli.Execute(root)
	if code != 0 || !serves {
		waitForEnter()
	}
	return code
}

// impliesServe reports whether the arguments are at most flags for serve, as in a shortcut that adds --https.
func impliesServe(root *cobra.Command, args []string) bool {
	serve, _, _ := root.Find([]string{"serve"})
	for i := 0; i < len(args); i++ {
		name, isFlag := strings.CutPrefix(args[i], "--")
		if !isFlag || asksForInformation(args[i]) {
			return false
		}
		if flag := serve.Flag(name); flag != nil && flag.NoOptDefVal == "" {
			i++ // past the flag's value
		}
	}
	return true
}

func asksForInformation(arg string) bool {
	return slices.Contains([]string{"-h", "--help", "-v", "--version"}, arg)
}
