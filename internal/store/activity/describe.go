package activity

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"driftlands/internal/drain"
)

// Operator is the By of an entry that is not a co-host's.
const Operator = "operator"

// The largest values in an entry that the rules can have written.
const (
	maxCount = 1 << 30
	maxSide  = 1 << 10
)

var idPattern = regexp.MustCompile(`^[1-9]\d{0,14}$`)

// isValid keeps an entry from a damaged log, or from someone else's archive, from getting into a save by an undo.
func isValid(e drain.Entry) bool {
	within := func(n, low, high int64) bool { return low <= n && n <= high }
	for item, count := range e.Cost {
		if item == "" || !within(count, 0, maxCount) {
			return false
		}
	}
	hasStructure := e.Tile != nil && within(e.X, -maxCount, maxCount) && within(e.Y, -maxCount, maxCount) &&
		e.StructureID != "" && idPattern.MatchString(e.InstanceID)
	hasItems := e.ItemID != "" && within(e.Count, 1, maxCount) && (e.Tag == "" || e.Count == 1 && idPattern.MatchString(e.Tag))
	if e.Gear != nil && (e.Action != drain.Discarded || e.Tag == "" || !within(e.Gear.Durability, 0, maxCount)) {
		return false
	}
	switch e.Action {
	case drain.Placed, drain.Demolished, drain.Removed, drain.Rebuilt:
		return hasStructure && within(e.Rotation, 0, 3) && within(e.W, 0, maxSide) && within(e.H, 0, maxSide)
	case drain.Stored, drain.Took, drain.Reclaimed, drain.Returned, drain.Refunded, drain.HandedOver:
		return hasStructure && hasItems
	case drain.Discarded, drain.Used, drain.Crafted, drain.Repaired:
		return hasItems
	case drain.Scripted:
		return (e.Tile != nil || e.By != "") && within(e.Count, 1, maxCount) && !slices.ContainsFunc(e.Moves, func(m drain.Move) bool {
			isHeld := m.Player != "" || idPattern.MatchString(m.InstanceID)
			isGear := e.Count == 1 && max(m.Count, -m.Count) == 1 && idPattern.MatchString(m.Tag)
			return !isHeld || m.ItemID == "" || !within(max(m.Count, -m.Count), 1, maxCount) || m.Tag != "" && !isGear
		})
	case drain.Thinned:
		return e.Thinning != nil
	default:
		return true
	}
}

// Describe says what happened, as a sentence without its subject, its place or its time.
func Describe(e drain.Entry) string {
	items := fmt.Sprint(e.Count, " ", e.ItemName)
	switch e.Action {
	case drain.Joined:
		return "joined"
	case drain.Renamed:
		return "changed their name from " + e.FormerName
	case drain.Placed, drain.Demolished, drain.Removed, drain.Rebuilt:
		return fmt.Sprintf("%s the %s", e.Action, e.StructureName)
	case drain.Stored:
		return fmt.Sprintf("stored %s in the %s", items, e.StructureName)
	case drain.Took:
		return fmt.Sprintf("took %s from the %s", items, e.StructureName)
	case drain.Reclaimed:
		return fmt.Sprintf("took %s back out of the %s", items, e.StructureName)
	case drain.Returned:
		return fmt.Sprintf("put %s back in the %s", items, e.StructureName)
	case drain.Refunded:
		return fmt.Sprintf("put %s in the %s, for a structure that could not come back", items, e.StructureName)
	case drain.RefundTaken:
		return fmt.Sprintf("took back what %s had got for demolishing the %s", e.Name, e.StructureName)
	case drain.HandedOver:
		return fmt.Sprintf("put %s in the %s, in place of what they were made of", items, e.StructureName)
	case drain.Dismantled:
		return fmt.Sprintf("took %s apart", items)
	case drain.Withdrawn:
		return fmt.Sprintf("destroyed %s that a script had made", items)
	case drain.Scripted:
		return describeScripted(e)
	case drain.Thinned:
		return fmt.Sprintf("left out %d entries up to here, because the log was full", e.Count)
	case drain.Discarded, drain.Crafted, drain.Repaired, drain.Used:
		return fmt.Sprintf("%s %s", e.Action, items)
	case drain.Said:
		return "said: " + e.Detail
	case drain.Gave:
		return fmt.Sprintf("gave %s to %s", items, e.Name)
	case drain.Undid:
		return fmt.Sprintf("undid what %s had done", e.Name)
	default:
		return e.Detail
	}
}

func describeScripted(e drain.Entry) string {
	var changes []string
	for _, m := range e.Moves {
		where := ""
		if m.Player == "" {
			where = " in a container"
		} else if m.Player != e.Player {
			where = " in a player's bag"
		}
		changes = append(changes, fmt.Sprintf("%+d %s%s", m.Count*e.Count, m.ItemName, where))
	}
	text := "ran a script"
	if e.By == "" { // which otherwise names the pack
		text += " of " + e.Pack
	}
	if e.StructureName != "" {
		text += " at the " + e.StructureName
	}
	return text + ": " + strings.Join(changes, ", ")
}
