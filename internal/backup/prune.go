package backup

import (
	"slices"

	"driftlands/internal/store/history"
)

// prunable returns the names of the files to delete from a place, in the order in which to delete them.
// Light archives come first, so that an interrupted prune leaves none without its full archive.
func prunable(files []File, s state, record placeRecord, retention history.Retention) []string {
	archives := archivesAmong(files)
	currentFull, _ := ParseName(record.Full)
	isOwn := func(n Name) bool { return s.Own.has(n) && s.Supersedes(n) }
	tips := TipsOf(archives)

	keeps := retention.Thin()
	isNamed := map[int64]bool{}
	var expired []Archive
	for _, a := range archives {
		// The end of a rejected branch is the only way back to that play.
		isRejectedTip := !s.DescendsFrom(a.Name) && a.Sequence == tips[a.Branch]
		if !isOwn(a.Name) || a.Manual || isRejectedTip || keeps(a.CreatedT) || a.String() == record.Last {
			isNamed[a.FullSequence] = true
		} else {
			expired = append(expired, a)
		}
	}

	var lights, fulls, unfinished []string
	for _, a := range expired {
		switch {
		case a.Kind == Light:
			lights = append(lights, a.String())
		case !isNamed[a.Sequence] && a.Sequence < currentFull.Sequence:
			fulls = append(fulls, a.String())
		}
	}
	for _, n := range unfinishedAmong(files) {
		if isOwn(n) && n.Branch != s.Branch {
			unfinished = append(unfinished, n.String()+unfinishedSuffix)
		}
	}
	return slices.Concat(unfinished, lights, fulls)
}
