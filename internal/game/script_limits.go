package game

import (
	"fmt"
	"unicode/utf8"

	"driftlands/internal/game/script"
)

// The limits on what scripts do. Those on their source are in the package pack.
const (
	maxHandlers = 500 // of one pack
	maxCommands = 100 // of all packs
	// maxSaysPerMinute is for one pack. Any more are left out.
	maxSaysPerMinute = 120

	// callFuel is for one handler, and drainFuel for all handlers in one drain.
	callFuel  = 50_000
	drainFuel = 80_000
	// migrationFuel is for one migration, which holds up no drain.
	migrationFuel = 500_000
	// Over time, so much fuel in a drain is one player's share, and that of one pack's timers and events.
	playerFuelRate = 1000
	packFuelRate   = 4000
	// burstFuel is how far either may be ahead of that share before their next handler has to wait.
	burstFuel = 20_000
	// eventBurstFuel is more than timers can use, so they never hold up an event.
	eventBurstFuel = burstFuel + 2*callFuel
	// maxWaitingEvents of one pack wait for fuel. Any more are dropped.
	maxWaitingEvents = 1000

	maxPackRows, maxPackBytes = 200_000, 8 << 20
	// These are for one player or one structure. The log's entry about a demolition holds the structure's rows.
	maxOwnerRows, maxOwnerBytes = 256, 32 << 10
	maxTimers                   = 20_000 // of one pack
	maxTimerSecs                = 10 * 366 * 24 * 3600

	maxItemCount      = 1_000_000
	maxMoves          = 100 // in one handler
	maxRadius         = 200
	maxEnemiesOnALand = 64

	// Lengths of text are in characters.
	maxKeyLength    = 200
	maxTitleLength  = 200 // and of a button, a field's caption, a command's help and what a player types into a field
	maxLabelLength  = 500
	maxLineLength   = 1000 // of say, tell, note, refuse and print
	maxDialogLength = 4000
	maxButtons      = 12
)

// textWithin returns an argument that has at most limit characters.
func textWithin(args script.Args, i, limit int) (string, error) {
	text := args.Text(i)
	if utf8.RuneCountInString(text) > limit {
		return "", fmt.Errorf("the text %.20q... is past the limit of %d characters", text, limit)
	}
	return text, nil
}

// numberWithin returns an argument that is from low to high.
func numberWithin(args script.Args, i int, low, high int64) (int64, error) {
	n := args.Int(i)
	if n < low || n > high {
		return 0, fmt.Errorf("%d is outside the limits of %d to %d", n, low, high)
	}
	return n, nil
}

// A fuelDebt is the fuel that someone has used beyond their share.
type fuelDebt struct{ fuel, drain int64 }

func (d fuelDebt) at(drain, rate int64) int64 { return max(d.fuel-(drain-d.drain)*rate, 0) }

func (d fuelDebt) plus(fuel, drain, rate int64) fuelDebt {
	return fuelDebt{d.at(drain, rate) + fuel, drain}
}
