package host

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rs/zerolog"

	"driftlands/internal/drain"
	"driftlands/internal/game"
	"driftlands/internal/protocol"
)

// maxPrintsPerMinute keeps scripts from filling the disk through the log. Any more are left out.
const maxPrintsPerMinute = 300

// loopSender has a share of the queue of its own, which one input for each drain cannot fill. So the loop never waits for itself.
const loopSender protocol.ConnectionID = "loop"

func newPrintLog(log zerolog.Logger) zerolog.Logger {
	return log.Sample(&zerolog.BurstSampler{Burst: maxPrintsPerMinute, Period: time.Minute})
}

// reportScripts logs what scripts have printed, and keeps their failures for the status.
func (h *Host) reportScripts(messages []drain.ScriptMessage) {
	var failures []string
	for _, m := range messages {
		if !m.IsFailure {
			h.printLog.Info().Str("pack", m.Pack).Str("text", m.Text).Msg("a script printed")
			continue
		}
		h.Log.Error().Str("pack", m.Pack).Str(zerolog.ErrorFieldName, m.Text).Msg("a script failed")
		failures = append(failures, fmt.Sprintf("a script of the pack %s failed: %s", m.Pack, m.Text))
	}
	if failures == nil {
		return
	}
	h.scriptFailures.Store(new(slices.Concat(h.failedScripts(), failures)))
	if h.ShowsScriptFailures {
		h.push(loopSender, 0, game.TellEveryone{Text: strings.Join(failures, "\n")})
	}
}

func (h *Host) failedScripts() []string {
	if failures := h.scriptFailures.Load(); failures != nil {
		return *failures
	}
	return nil
}

// TellEveryone sends a line to the players who are online. It does not wait for the drain.
func (h *Host) TellEveryone(text string) { h.push(operator, 0, game.TellEveryone{Text: text}) }

// ScriptCommands implements admin.World.
func (h *Host) ScriptCommands() []game.ScriptCommand { return h.game.ScriptCommands(true) }
