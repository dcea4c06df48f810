package content

import (
	"fmt"
	"slices"
	"strings"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
)

// A checker builds the content and collects its mistakes. It remembers where each value came from, so that an error
// names a file that the operator can fix.
//
// A path leads to a value of the content, such as recipes, plank, cost. Its first step is called a section.
type checker struct {
	*Content
	base     Files
	problems []jsonfile.Problem

	// These three are by keyOf a path.
	definedBy map[string]origin // the definitions, and the old ids under "renamed"
	setBy     map[string]origin // the last patch that set or deleted the value
	changedBy map[string]origin // the last patch that changed anything in the value

	defined       map[string]map[ID]bool // the ids of each section, once all patches are applied
	unreadInPacks map[string]bool        // the sections of which a pack has a file that cannot be decoded
	missingPacks  map[ID]bool            // the prefixes that are required, and that no pack has
}

func newChecker(base Files) *checker {
	return &checker{
		Content:       &Content{Renamed: map[ID]ID{}, Art: map[string][]byte{}},
		base:          base,
		definedBy:     map[string]origin{},
		setBy:         map[string]origin{},
		changedBy:     map[string]origin{},
		unreadInPacks: map[string]bool{},
		missingPacks:  map[ID]bool{},
	}
}

// jsonPath builds a path from keys and indexes.
func jsonPath(steps ...any) []string {
	path := make([]string, len(steps))
	for i, step := range steps {
		path[i] = fmt.Sprint(step)
	}
	return path
}

func keyOf(path []string) string { return strings.Join(path, "\x00") }

func startsWith(path, start []string) bool {
	return len(path) >= len(start) && slices.Equal(path[:len(start)], start)
}

func (c *checker) err() error {
	var errs []error
	for _, problem := range c.problems {
		errs = append(errs, problem.Err)
	}
	return jsonfile.Join(errs...)
}

func (c *checker) hasEnoughProblems() bool { return len(c.problems) > jsonfile.MaxProblems }

// isBroken reports whether a mistake is known in the value at path, or in one that contains it.
// A further error about that value would only be a consequence.
func (c *checker) isBroken(path []string) bool {
	return c.hasEnoughProblems() || slices.ContainsFunc(c.problems, func(p jsonfile.Problem) bool {
		return p.Path != nil && (startsWith(path, p.Path) || startsWith(p.Path, path))
	})
}

// isUnread reports whether the section's file in the content folder could not be decoded.
func (c *checker) isUnread(section string) bool {
	return slices.ContainsFunc(c.problems, func(p jsonfile.Problem) bool { return slices.Equal(p.Path, jsonPath(section)) })
}

// decode decodes a file that holds the value at one key.
func (c *checker) decode(key string, file jsonfile.File, into any) {
	c.addProblems(jsonPath(key), file.DecodeValidParts(into))
}

func (c *checker) addProblems(parent []string, problems []jsonfile.Problem) {
	for _, problem := range problems {
		problem.Path = slices.Concat(parent, problem.Path)
		c.problems = append(c.problems, problem)
	}
}

// fail records a mistake in a file that leaves the content's values usable.
func (c *checker) fail(file jsonfile.File, pathInFile []string, format string, args ...any) {
	if !c.hasEnoughProblems() {
		c.problems = append(c.problems, jsonfile.Problem{Err: file.Errorf(pathInFile, format, args...)})
	}
}

// require records a mistake in the value at path if ok is false.
func (c *checker) require(ok bool, path []string, format string, args ...any) {
	if !ok && !c.isBroken(path) {
		c.record(path, c.errorAt(path, format, args...))
	}
}

func (c *checker) record(path []string, err error) {
	c.problems = append(c.problems, jsonfile.Problem{Path: slices.Clone(path), Err: err})
}

func (c *checker) errorAt(path []string, format string, args ...any) error {
	file, pathInFile := c.sourceOf(path)
	return file.Errorf(pathInFile, format, args...)
}

// warn adds a warning about a place in a file.
func (c *checker) warn(file jsonfile.File, pathInFile []string, format string, args ...any) {
	if len(c.Warnings) < jsonfile.MaxProblems {
		c.Warnings = append(c.Warnings, file.Errorf(pathInFile, format, args...).Error())
	}
}

// patchOf returns the last patch that changed the value at path, or replaced a value that contains it.
func (c *checker) patchOf(path []string) (origin, bool) {
	o, ok := c.changedBy[keyOf(path)]
	for end := len(path) - 1; end > 0 && !ok; end-- {
		o, ok = c.setBy[keyOf(path[:end])]
	}
	return o, ok
}

// sourceOf returns the file and the place in it that an error about the value at path should name.
func (c *checker) sourceOf(path []string) (file jsonfile.File, pathInFile []string) {
	if o, ok := c.patchOf(path); ok {
		return o.files[pack.PatchFile], path
	}
	section := path[0]
	whole := path[:1] // the rules, home, or one definition
	if kindOf[section] != "" {
		whole = path[:min(2, len(path))]
	}
	file = c.base[section+".json"]
	if o, ok := c.definedBy[keyOf(whole)]; ok {
		file = o.files[section+".json"]
	}
	// The built-in content is valid, so there the cause is a patch of something beside the value.
	if o, ok := c.changedBy[keyOf(whole)]; ok && file.BuiltIn {
		return o.files[pack.PatchFile], path
	}
	return file, path[1:]
}

// isBuiltIn reports whether the operator has no file with the value at path.
func (c *checker) isBuiltIn(path []string) bool {
	file, _ := c.sourceOf(path)
	return file.BuiltIn
}
