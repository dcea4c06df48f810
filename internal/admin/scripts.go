package admin

import (
	"context"
	"strings"

	"driftlands/internal/game"
)

// A RunRequest names a command that a pack's script has added for the operator.
type RunRequest struct {
	Name string `json:"name"`
	Text string `json:"text,omitzero"`
}

// A RunResult has the lines that the command's handler has printed.
type RunResult struct {
	Output []string `json:"output" show:"cohost"`
}

func (c *call) listScriptCommands(context.Context, Empty) ([]game.ScriptCommand, error) {
	return c.World.ScriptCommands(), nil
}

func (c *call) runScriptCommand(ctx context.Context, request RunRequest) (RunResult, error) {
	var output []string
	if err := c.apply(ctx, game.RunCommand{Name: request.Name, Text: request.Text, Output: &output}); err != nil {
		return RunResult{}, err
	}
	c.log().Str("command", request.Name).Msg("the operator ran a script's command")
	c.note("ran", Player{}, "ran the script command %s", c.Access.HideSecrets(strings.TrimSpace(request.Name+" "+request.Text)))
	return RunResult{output}, nil
}
