package game

import (
	"fmt"
	"maps"
	"slices"

	"driftlands/internal/drain"
	"driftlands/internal/game/script"
)

// StartScripts lets handlers run in a loaded game, and migrates the packs' state. It returns the packs that it has
// migrated. After an error the game must not be saved.
func (g *Game) StartScripts() (migrated []string, err error) {
	r := &g.scripts
	if len(r.packs) == 0 {
		return nil, nil
	}
	r.machine = script.NewMachine(g)
	r.places = g.newPlaceIndex()
	for s := range g.packStates {
		for _, line := range s.printed {
			r.messages = append(r.messages, drain.ScriptMessage{Pack: string(s.prefix), Text: line})
		}
		meta, _ := s.rows.Get(metaKey)
		if s.rows.Len() > 0 && meta.Version < s.stateVersion {
			if err := g.migrate(s, meta.Version); err != nil {
				return nil, err
			}
			migrated = append(migrated, string(s.prefix))
		}
		g.updateMeta(s, func(meta *stateRow) { meta.Version = s.stateVersion })
	}
	return migrated, nil
}

func (g *Game) migrate(s *packState, from int64) error {
	for _, version := range slices.Sorted(maps.Keys(s.migrations)) {
		if version <= from {
			continue
		}
		if err := g.runHandler(s.migrations[version], &scriptEvent{name: migrateEvent}, script.Writing, migrationFuel); err != nil {
			return fmt.Errorf("the pack %s cannot migrate its saved state to version %d: %w", s.prefix, version, err)
		}
	}
	return nil
}

const migrateEvent = "migrate"
