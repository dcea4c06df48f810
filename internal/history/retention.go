package history

// A Retention says which automatic snapshots are kept: the newest few, and one from each of the last
// few hours, days and weeks. Periods without a snapshot do not count, so a long pause or a wrong clock
// cannot empty the history.
type Retention struct{ Newest, Hours, Days, Weeks int }

// expired returns the ids of the snapshots to prune. It takes them newest first, and ignores those of other worlds.
func (r Retention) expired(all []Snapshot, worldID string) (ids []int64) {
	tiers := []struct {
		secs  int64
		limit int
		seen  map[int64]bool
	}{
		{3600, r.Hours, map[int64]bool{}},
		{86400, r.Days, map[int64]bool{}},
		{7 * 86400, r.Weeks, map[int64]bool{}},
	}
	rank := 0
	for _, s := range all {
		if s.Kind == Manual || s.Pinned || s.WorldID != worldID {
			continue
		}
		rank++
		keep := rank <= r.Newest
		for _, tier := range tiers {
			if period := s.CreatedT / tier.secs; !tier.seen[period] && len(tier.seen) < tier.limit {
				tier.seen[period] = true
				keep = true
			}
		}
		if !keep {
			ids = append(ids, s.ID)
		}
	}
	return ids
}
