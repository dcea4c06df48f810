package activity

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"driftlands/internal/drain"
	"driftlands/internal/store/sqltx"
)

// NearTiles is how far from a tile an entry may be, along each axis, and still be near it.
const NearTiles = 5

// A Timeline is the entries that led to one save, together with the operator's actions that no restore takes back.
type Timeline struct {
	log  Log
	ends map[string]int64 // the last position of each branch that counts
	// Position is that of the save's last entry.
	Position int64
}

// Timeline takes the branches that a save lists.
func (l Log) Timeline(ctx context.Context, saved Branches) (Timeline, error) {
	t := Timeline{log: l, ends: map[string]int64{}}
	known, err := l.branches(ctx)
	var id string
	for savedID, b := range saved {
		known[savedID] = b
		if b.To > t.Position {
			id, t.Position = savedID, b.To
		}
	}
	for end := t.Position; id != "" && t.ends[id] == 0 && end > 0; {
		t.ends[id] = end
		id, end = known[id].Parent, known[id].From
	}
	return t, err
}

func (t Timeline) includes(branch string, position int64) bool {
	return branch == "" || branch == chatBranch || position <= t.ends[branch]
}

// A Filter selects entries. Its zero value selects all.
type Filter struct {
	Players        []string
	SinceT, UntilT int64
	Near           *drain.Tile
	// Chat selects only chat if it is true, and all but chat if it is false.
	Chat *bool

	lacksTile bool
}

func (f Filter) conditions(args *sqltx.Arguments) string {
	conditions := []string{"t >= " + args.Add(f.SinceT)}
	if f.UntilT != 0 {
		conditions = append(conditions, "t <= "+args.Add(f.UntilT))
	}
	if len(f.Players) > 0 {
		var keys []string
		for _, key := range f.Players {
			keys = append(keys, args.Add(key))
		}
		conditions = append(conditions, "player IN ("+strings.Join(keys, ", ")+")")
	}
	if f.Chat != nil && *f.Chat {
		conditions = append(conditions, "branch = "+args.Add(chatBranch))
	} else if f.Chat != nil {
		conditions = append(conditions, "branch <> "+args.Add(chatBranch))
	}
	if f.lacksTile {
		conditions = append(conditions, "x IS NULL")
	}
	if near := f.Near; near != nil {
		conditions = append(conditions,
			"x BETWEEN "+args.Add(near.X-NearTiles)+" AND "+args.Add(near.X+NearTiles),
			"y BETWEEN "+args.Add(near.Y-NearTiles)+" AND "+args.Add(near.Y+NearTiles))
	}
	return strings.Join(conditions, " AND ")
}

// scan calls visit with each selected entry in order of time, until visit returns false.
// It skips an entry that cannot be decoded, which then counts as a gap.
func (t Timeline) scan(ctx context.Context, f Filter, isNewestFirst bool, visit func(drain.Entry) bool) error {
	order, beyond, lastT := "ASC", ">", int64(math.MinInt64)
	if isNewestFirst {
		order, beyond, lastT = "DESC", "<", math.MaxInt64
	}
	lastID := lastT
	for {
		var args sqltx.Arguments
		query := fmt.Sprintf("SELECT t, id, branch, position, entry FROM activity WHERE %s AND (t, id) %s (%s) "+
			"ORDER BY t %[4]s, id %[4]s LIMIT %d", f.conditions(&args), beyond, args.Add(lastT, lastID), order, pageRows)
		var page []row
		var r row
		fields := []any{&lastT, &lastID, &r.branch, &r.position, &r.entry}
		if err := t.log.query(ctx, fields, func() { page = append(page, r) }, query, args...); err != nil {
			return err
		}
		for _, r := range page {
			var e drain.Entry
			if t.includes(r.branch, r.position) && json.Unmarshal(r.entry, &e) == nil && isValid(e) && !visit(e) {
				return nil
			}
		}
		if len(page) < pageRows {
			return nil
		}
	}
}

// List returns the newest entries that the filter selects, oldest first.
func (t Timeline) List(ctx context.Context, f Filter, limit int) (entries []drain.Entry, err error) {
	err = t.scan(ctx, f, true, func(e drain.Entry) bool {
		entries = append(entries, e)
		return len(entries) < limit
	})
	slices.Reverse(entries)
	return entries, err
}

// LastChat returns the last lines of chat, oldest first.
func (l Log) LastChat(ctx context.Context, lines int) ([]drain.Entry, error) {
	return Timeline{log: l}.List(ctx, Filter{Chat: new(true)}, lines)
}

// Undos returns the entries of the undos since a time.
func (t Timeline) Undos(ctx context.Context, sinceT int64) ([]drain.Entry, error) {
	return t.untiled(ctx, drain.Undid, sinceT)
}

// untiled returns the entries of an action that has a position and no tile. Most entries then need not be decoded.
func (t Timeline) untiled(ctx context.Context, action drain.Action, sinceT int64) (entries []drain.Entry, err error) {
	err = t.scan(ctx, Filter{SinceT: sinceT, Chat: new(false), lacksTile: true}, false, func(e drain.Entry) bool {
		if e.Action == action {
			entries = append(entries, e)
		}
		return true
	})
	return entries, err
}

// A FormerName is a name that a player has given up.
type FormerName struct{ Player, Name string }

// FormerNames lists them all.
func (l Log) FormerNames(ctx context.Context) (all []FormerName, err error) {
	var n FormerName
	err = l.query(ctx, []any{&n.Player, &n.Name}, func() { all = append(all, n) },
		"SELECT DISTINCT player, former_name FROM activity WHERE former_name IS NOT NULL")
	return all, err
}
