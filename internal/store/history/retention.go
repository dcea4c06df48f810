package history

// A Retention says which automatic snapshots are kept: the newest few, and one from each of the last
// few hours, days and weeks. Periods without a snapshot do not count, so a long pause or a wrong clock
// cannot empty the history.
type Retention struct{ Newest, Hours, Days, Weeks int }

// Thin returns a function that is called with each snapshot's time, newest first, and reports whether to keep it.
func (r Retention) Thin() (keeps func(createdT int64) bool) {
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
	return func(createdT int64) bool {
		rank++
		keep := rank <= r.Newest
		for _, tier := range tiers {
			if period := createdT / tier.secs; !tier.seen[period] && len(tier.seen) < tier.limit {
				tier.seen[period] = true
				keep = true
			}
		}
		return keep
	}
}

// expired returns the ids of the snapshots to prune. It takes them newest first, and ignores those of other worlds.
func (r Retention) expired(all []Snapshot, worldID string) (ids []int64) {
	keeps := r.Thin()
	for _, s := range all {
		if s.Kind != Manual && !s.Pinned && s.WorldID == worldID && !keeps(s.CreatedT) {
			ids = append(ids, s.ID)
		}
	}
	return ids
}
