package game

import (
	"cmp"
	"slices"

	"driftlands/internal/drain"
)

// deposits follow the goods that one player has stored, so that an undo takes nobody else's out of a container.
// What is left in a container counts as that player's first, so others take their own goods if they can.
type deposits struct {
	present map[holding]int64
	missing map[holding]int64
	takers  map[holding]drain.Entry // the last entry that has made some go missing
	// movedTo lists the containers in which undos have put goods that came from another.
	movedTo map[serial][]serial
	// reclaims are the steps of an undo of that player, until its record says whose deposits they were.
	reclaims []drain.Entry
}

func newDeposits() deposits {
	return deposits{
		present: map[holding]int64{},
		missing: map[holding]int64{},
		takers:  map[holding]drain.Entry{},
		movedTo: map[serial][]serial{},
	}
}

func (d *deposits) add(e drain.Entry, isOwn bool) {
	at := holdingOf(e)
	switch {
	case e.Action == drain.Stored && isOwn:
		d.present[at] += e.Count
	case e.Action == drain.Stored && d.takers[at].Player == e.Player:
		d.present[at] += deduct(d.missing, at, e.Count)
	case e.Action == drain.Took && isOwn:
		d.missing[at] += deduct(d.present, at, e.Count)
	case e.Action == drain.Reclaimed && isOwn:
		d.reclaims = append(d.reclaims, e)
	case e.Action == drain.Took || e.Action == drain.Reclaimed:
		if n := deduct(d.present, at, d.present[at]-e.Left); n > 0 {
			d.missing[at] += n
			d.takers[at] = e
		}
	case e.Action == drain.Scripted: // what a script takes from a container is assumed to be that player's
		for _, m := range e.Moves {
			deduct(d.present, holding{serial(m.InstanceID), goodsOfMove(m)}, -m.Count*e.Count)
		}
	case e.Action == drain.Returned:
		origin := cmp.Or(serial(e.FormerInstanceID), at.container)
		n := deduct(d.missing, holding{origin, at.goods}, e.Count)
		d.present[at] += n
		if n > 0 && !slices.Contains(d.movedTo[origin], at.container) {
			d.movedTo[origin] = append(d.movedTo[origin], at.container)
		}
	}
}

// deductReclaimed takes how many of the stored goods an undo has reversed. It may have reclaimed more, from before the plan's span.
func (d *deposits) deductReclaimed(reversed map[goods]int64) {
	for _, e := range d.reclaims {
		deduct(d.present, holdingOf(e), deduct(reversed, goodsOf(e), e.Count))
	}
	d.reclaims = nil
}

// placesOf lists the containers that may hold what was stored in one, beginning with that one.
func (d *deposits) placesOf(container serial) []serial {
	places := []serial{container}
	for i := 0; i < len(places); i++ {
		for _, next := range d.movedTo[places[i]] {
			if !slices.Contains(places, next) {
				places = append(places, next)
			}
		}
	}
	return places
}
