package activity

import (
	"cmp"
	"context"
	"crypto/sha256"
	"database/sql"
	"fmt"
	"math"
	"slices"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/drain"
	"driftlands/internal/store/sqltx"
)

// If a full log simply lost its oldest entries, anyone could push a theft out of it. So it is thinned in three steps:
//
//  1. A player's actions that cancel each other out go, such as storing and taking one item again and again.
//     Those that only repeat each other are added up in one entry.
//  2. The entries that are not recent go, the oldest first.
//  3. Whoever has the most entries loses some, beginning with those that they have repeated most.
//
// Steps 1 and 3 leave holes among the positions. A Thinned entry says that these are not a gap.

// maxRepeats is how often a player can do one thing in one place before that counts as spam.
const maxRepeats = 20

// A candidate is what thinning needs to know of an entry.
type candidate struct {
	id, t, position int64
	branch, player  string
	repeatKey
	instanceID, tag string
	count           int64
	recipe          string // what crafting cost and made, or a hash of what a script moved
	thinning        *drain.Thinning
	dropReason      dropReason
}

// A repeatKey is what the entries have in common that repeat each other.
type repeatKey struct {
	actor   string
	action  drain.Action
	tile    drain.Tile
	subject string // the item or the kind of structure
}

type dropReason int

const (
	kept      dropReason = iota
	redundant            // in step 1
	tooOld               // in step 2
	overShare            // in step 3
)

// thin leaves at most limit entries, apart from one Thinned entry for each stretch of positions.
func (l Log) thin(ctx context.Context, limit int, recentT int64) error {
	all, err := l.candidates(ctx)
	if err != nil {
		return err
	}
	cancelLoops(all)
	sums := findRepeats(all)
	rest := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool { return c.dropReason != kept || c.thinning != nil })
	for len(rest) > limit && rest[0].t < recentT {
		rest[0].dropReason = tooOld
		rest = rest[1:]
	}
	if len(rest) > limit {
		for _, c := range sortByPriority(rest)[limit:] {
			c.dropReason = overShare
		}
	}

	thinnings := markThinnings(all)
	var ids []any
	for _, c := range all {
		if c.dropReason != kept {
			ids = append(ids, c.id)
		}
	}
	// In one transaction, because half of a loop would look like a theft.
	return l.Write(ctx, func(tx *sql.Tx) error {
		for some := range slices.Chunk(ids, pageRows) {
			var args sqltx.Arguments
			if _, err := tx.ExecContext(ctx, "DELETE FROM activity WHERE id IN ("+args.Add(some...)+")", args...); err != nil {
				return err
			}
		}
		for _, repeats := range sums {
			if err := addUp(ctx, tx, repeats); err != nil {
				return err
			}
		}
		return insert(ctx, tx, thinnings, nil)
	})
}

// candidates returns every entry, the oldest first.
func (l Log) candidates(ctx context.Context) (all []*candidate, err error) {
	lastT, lastID := int64(math.MinInt64), int64(0)
	for before := -1; err == nil && len(all) > before; {
		before = len(all)
		var r row
		err = l.query(ctx, []any{&lastT, &lastID, &r.branch, &r.position, &r.entry}, func() {
			var e drain.Entry
			_ = json.Unmarshal(r.entry, &e) // a damaged entry is thinned like any other
			c := &candidate{id: lastID, t: lastT, position: r.position, branch: r.branch, player: e.Player}
			c.repeatKey = repeatKey{actor: cmp.Or(e.By, e.Player), action: e.Action, subject: cmp.Or(e.ItemID, e.StructureID)}
			if e.Tile != nil {
				c.tile = *e.Tile
			}
			c.instanceID, c.tag, c.count, c.thinning = e.InstanceID, e.Tag, e.Count, e.Thinning
			if e.Action == drain.Crafted {
				c.recipe = fmt.Sprint(e.Cost, e.Count)
			} else if e.Moves != nil {
				c.recipe = fmt.Sprintf("%x", sha256.Sum256(jsonfile.Encode(e.Moves)))
			}
			all = append(all, c)
		}, "SELECT t, id, branch, position, entry FROM activity WHERE (t, id) > ($1, $2) ORDER BY t, id LIMIT $3",
			lastT, lastID, pageRows)
	}
	return all, err
}

// sortByPriority takes entries in order of time. It returns first each actor's best entry, then each one's second best,
// and so on. The newer entry is the better, but of those that repeat each other, all but the largest few come last.
func sortByPriority(entries []*candidate) []*candidate {
	slices.Reverse(entries)
	bySize := slices.SortedStableFunc(slices.Values(entries), func(a, b *candidate) int { return cmp.Compare(b.count, a.count) })
	repeats, isSpam := map[repeatKey]int{}, map[*candidate]bool{}
	for _, c := range bySize {
		repeats[c.repeatKey]++
		isSpam[c] = repeats[c.repeatKey] > maxRepeats
	}
	counts, rank := map[string]int{}, map[*candidate]int{}
	for _, spam := range []bool{false, true} {
		for _, c := range entries {
			if isSpam[c] == spam {
				counts[c.actor]++
				rank[c] = counts[c.actor]
			}
		}
	}
	slices.SortStableFunc(entries, func(a, b *candidate) int { return cmp.Compare(rank[a], rank[b]) })
	return entries
}

// markThinnings returns a Thinned entry for each stretch of positions that has no gap, and has holes.
// It takes the place of the last entry that is left out there, and of the stretch's earlier Thinned entry.
func markThinnings(all []*candidate) (thinnings []row) {
	positioned := slices.DeleteFunc(slices.Clone(all), func(c *candidate) bool {
		return c.branch == "" || c.branch == chatBranch || c.dropReason == tooOld
	})
	slices.SortFunc(positioned, func(a, b *candidate) int { // the newest first
		return cmp.Or(cmp.Compare(a.branch, b.branch), cmp.Compare(b.position, a.position))
	})
	for len(positioned) > 0 {
		branch, from := positioned[0].branch, positioned[0].position
		mark := drain.Entry{Action: drain.Thinned, By: "server", Branch: branch}
		lost := map[string]int64{}
		for ; len(positioned) > 0 && positioned[0].branch == branch && positioned[0].position >= from-1; positioned = positioned[1:] {
			c := positioned[0]
			from = min(from, c.position)
			switch {
			case c.thinning != nil:
				c.dropReason = redundant
				from = min(from, c.thinning.From)
				mark.Count += c.count
				for player, position := range c.thinning.Lost {
					lost[player] = max(lost[player], position)
				}
			case c.dropReason == kept:
				continue
			case c.dropReason == overShare && c.action != drain.Joined && c.action != drain.Renamed && c.action != drain.Gave:
				lost[c.player] = max(lost[c.player], c.position)
				fallthrough
			default:
				mark.Count++
			}
			if mark.Position == 0 {
				mark.Position, mark.T = c.position, c.t
			}
		}
		if mark.Position != 0 {
			mark.Thinning = &drain.Thinning{From: from, Lost: lost}
			thinnings = append(thinnings, rowOf(mark))
		}
	}
	return thinnings
}
