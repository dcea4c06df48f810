package setup

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"strconv"
	"strings"

	"driftlands/internal/base/display"
	"driftlands/internal/store"
	"driftlands/internal/store/history"
	"driftlands/internal/store/postgres"
	"driftlands/internal/worlds"
)

// WithRestoreAdvice adds the command that restores a snapshot, if there is a usable one, to persist.ErrNoValidSave.
func (s Setup) WithRestoreAdvice(ctx context.Context, problem error, world store.Store) error {
	if s.Game == nil {
		return problem
	}
	m := worlds.Maintenance{Store: world, Loader: s.Loader(), Progress: func(string) {}}
	defer m.Close()
	snapshot, err := m.NewestValidSnapshot(ctx)
	if errors.Is(err, history.ErrNoHistory) {
		return worlds.WithMisplacedWorld(problem, s.Catalog)
	} else if err != nil {
		return fmt.Errorf("%w.\nThe history has nothing to restore: %s", problem, err.Error())
	}
	command := s.RestoreCommand(world, snapshot.ID)
	if snapshot.ConfigVersion != m.Loader.ConfigVersion {
		command += " --migrate"
	}
	return fmt.Errorf("%w.\nOr go back to %s, from the history:\n  %s", problem, display.Time(snapshot.CreatedT), command)
}

// RestoreCommand returns a command that restores a snapshot, and that works from any folder.
func (s Setup) RestoreCommand(world store.Store, id int64) string {
	words := []string{
		"driftlandsd", "snapshot", "restore", strconv.FormatInt(id, 10),
		"--data-dir", s.Host.DataDir, "--world", filepath.Base(world.String()),
	}
	if s.Host.Store != "" {
		words = append(words, "--store", postgres.Redact(string(s.Host.Store)))
	}
	configDir, _ := filepath.Abs(s.ConfigDir)
	if s.ConfigDir != "" && configDir != filepath.Join(s.Host.DataDir, "config") {
		words = append(words, "--config-dir", configDir)
	}
	for i, word := range words {
		words[i] = display.ShellWord(word)
	}
	return strings.Join(words, " ")
}
