// Package packtest runs the scenarios in a pack's tests folder, in worlds that exist only in memory.
package packtest

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"driftlands/internal/base/disk"
	"driftlands/internal/base/display"
	"driftlands/internal/base/jsonfile"
	"driftlands/internal/game/content"
	"driftlands/internal/game/scenario"
	"driftlands/internal/pack"
)

// A Result is that of one case.
type Result struct {
	File    string   `json:"file"`
	Title   string   `json:"title"`
	Failure *Failure `json:"failure,omitzero"`
}

// A Failure is the first line of a case that did not hold.
type Failure struct {
	Line    int    `json:"line"`
	Text    string `json:"text"`
	Message string `json:"message"`
	// Printed is what scripts had printed, and no line had expected.
	Printed []string `json:"printed"`
}

// Run tests the pack in dir, on the built-in content. It looks for required packs beside dir, and then among the installed.
func Run(dir string, installed pack.Source) ([]Result, error) {
	if pack.IsZip(dir) {
		return nil, fmt.Errorf("%s is a file; name the pack's folder", display.Text(dir))
	}
	packs, err := readWithRequired(dir, installed)
	if err != nil {
		return nil, err
	}
	base := &world{packs: packs}
	if err := base.loadContent(); err != nil {
		return nil, err
	}
	tests := filepath.Join(dir, "tests")
	entries, err := os.ReadDir(tests)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return nil, err
	}
	var results []Result
	for _, entry := range entries {
		if !disk.HasExtension(entry.Name(), ".txt") || disk.IsHidden(entry.Name()) {
			continue
		}
		path := filepath.Join(tests, entry.Name())
		text, err := jsonfile.ReadFile(os.DirFS(tests), entry.Name(), display.Text(path))
		if err != nil {
			return nil, err
		}
		for _, c := range scenario.Parse(text) {
			results = append(results, Result{path, c.Title, play(&world{packs: packs, options: base.options}, c)})
		}
	}
	if len(results) == 0 {
		return nil, fmt.Errorf("the pack has no tests; write a scenario in %s", display.Text(filepath.Join(tests, "NAME.txt")))
	}
	return results, nil
}

func play(w *world, c scenario.Case) *Failure {
	line, err := c.Lines[0], w.create()
	if err == nil {
		line, err = scenario.New(w, w.packs[0].Prefix()).Play(c)
	}
	if err == nil {
		return nil
	}
	return &Failure{line.Number, line.Text, err.Error(), w.Messages(false)}
}

// readWithRequired returns the pack in dir first. Loading the content reports a required pack that is missing.
func readWithRequired(dir string, installed pack.Source) ([]pack.Pack, error) {
	read, err := pack.Source{Named: []string{dir}}.Read()
	if err != nil {
		return nil, err
	}
	packs := read.Packs
	for i := 0; i < len(packs); i++ {
		for prefix := range content.Sorted(content.ManifestOf(packs[i]).Requires) {
			if _, found := pack.FindPrefix(packs, string(prefix)); found {
				continue
			}
			required, err := find(string(prefix), pack.Source{Dir: filepath.Join(dir, "..")}, installed)
			if err != nil {
				return nil, err
			}
			packs = append(packs, required...)
		}
	}
	return packs, nil
}

// find returns one pack or none. It reads each by itself, so that a mistake in another does not matter.
func find(prefix string, sources ...pack.Source) ([]pack.Pack, error) {
	for _, source := range sources {
		paths, _ := source.Paths()
		folders := slices.DeleteFunc(slices.Clone(paths), func(path string) bool {
			_, err := os.Stat(filepath.Join(path, pack.ManifestFile))
			return err != nil
		})
		zips := slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !pack.IsZip(path) })
		for _, path := range append(folders, zips...) {
			read, err := pack.Source{Named: []string{path}}.Read()
			if _, found := pack.FindPrefix(read.Packs, prefix); found {
				return read.Packs, err
			}
		}
	}
	if prefix == pack.HomesteadPrefix {
		return []pack.Pack{pack.Homestead()}, nil
	}
	return nil, nil
}
