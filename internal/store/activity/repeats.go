package activity

import (
	"context"
	"database/sql"
	"slices"

	"github.com/go-json-experiment/json"

	"driftlands/internal/drain"
)

// This is the step of thinning that loses nothing that an undo needs.

// cancelLoops finds the runs of entries after which a player has, of one thing in one place, just what they had before.
func cancelLoops(all []*candidate) {
	type account struct {
		player, branch, instanceID, subject, tag string
		isStructure                              bool
		hour                                     int64
		undos                                    int // an entry that is undone cancels no later one
	}
	accounts, undos := map[account][]*candidate{}, map[string]int{}
	for _, c := range all {
		if c.action == drain.Undid {
			undos[c.player]++
		} else if c.gain() != 0 {
			isStructure := c.action == drain.Placed || c.action == drain.Demolished
			key := account{c.player, c.branch, c.instanceID, c.subject, c.tag, isStructure, c.t / 3600, undos[c.player]}
			accounts[key] = append(accounts[key], c)
		}
	}
	for key, entries := range accounts {
		if key.isStructure || len(entries) > maxRepeats {
			cancelLoopsAmong(entries)
		}
	}
}

// gain is how many items, or structures, the player has got by an entry.
func (c *candidate) gain() int64 {
	switch c.action {
	case drain.Took, drain.Demolished:
		return max(c.count, 1)
	case drain.Stored, drain.Placed:
		return -max(c.count, 1)
	default:
		return 0
	}
}

func cancelLoopsAmong(entries []*candidate) {
	var path []*candidate
	var balance int64
	lengthAt := map[int64]int{0: 0} // of the path, when it led to a balance
	for _, c := range entries {
		path = append(path, c)
		balance += c.gain()
		length, isLoop := lengthAt[balance]
		if !isLoop {
			lengthAt[balance] = len(path)
			continue
		}
		passed := balance
		for _, looped := range path[length:] {
			looped.dropReason = redundant
			passed += looped.gain()
			delete(lengthAt, passed)
		}
		path = path[:length]
		lengthAt[balance] = length
	}
}

// findRepeats returns the runs in which a player did one thing to the same items again and again, and drops all but
// the last entry of each. It leaves alone what came before an undo of that player, whose record names single entries.
func findRepeats(all []*candidate) (runs [][]*candidate) {
	type key struct {
		player, branch, instanceID, subject, recipe string
		action                                      drain.Action
		hour                                        int64
	}
	byKey, isUndone := map[key][]*candidate{}, map[string]bool{}
	for _, c := range slices.Backward(all) {
		switch c.action {
		case drain.Undid:
			isUndone[c.player] = true
		case drain.Took, drain.Stored, drain.Discarded, drain.Used, drain.Crafted, drain.Scripted:
			if c.dropReason == kept && c.tag == "" && !isUndone[c.player] {
				k := key{c.player, c.branch, c.instanceID, c.subject, c.recipe, c.action, c.t / 3600}
				byKey[k] = append(byKey[k], c)
			}
		default:
		}
	}
	for _, run := range byKey {
		if len(run) > maxRepeats {
			for _, c := range run[1:] {
				c.dropReason = redundant
			}
			runs = append(runs, run)
		}
	}
	return runs
}

// addUp makes the newest entry of a run, which is its first, stand for all of it.
func addUp(ctx context.Context, tx *sql.Tx, run []*candidate) error {
	if run[0].dropReason != kept {
		return nil
	}
	var text []byte
	var e drain.Entry
	if err := tx.QueryRowContext(ctx, "SELECT entry FROM activity WHERE id = $1", run[0].id).Scan(&text); err != nil {
		return err
	}
	_ = json.Unmarshal(text, &e) // it has been decoded before
	for item := range e.Cost {
		e.Cost[item] *= int64(len(run))
	}
	for _, c := range run[1:] {
		e.Count += c.count
	}
	e.SumFrom = run[len(run)-1].position
	_, err := tx.ExecContext(ctx, "UPDATE activity SET entry = $1 WHERE id = $2", rowOf(e).entry, run[0].id)
	return err
}
