package content

import (
	"fmt"
	"slices"
	"strings"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/pack"
)

// applyPatch applies the origin's patch.json, if it has one.
func (c *checker) applyPatch(o origin) {
	file, ok := o.files[pack.PatchFile]
	if !ok || c.hasEnoughProblems() {
		return
	}
	before := c.Definitions
	after, changes, problems := jsonfile.MergePatch(file, before)
	// The result was decoded whole, so it repeats the mistakes that it had before.
	problems = slices.DeleteFunc(problems, func(p jsonfile.Problem) bool { return len(p.Path) > 0 && c.isBroken(p.Path) })
	c.Definitions = after

	known := before.ids()
	checked := map[string]bool{}
	for _, change := range changes {
		path := change.Path
		isNew := len(path) > 1 && kindOf[path[0]] != "" && !known[path[0]][ID(path[1])] && (len(path) > 2 || !change.Deletes)
		switch {
		case slices.Equal(path, jsonPath("rules", "configVersion")):
			problems = withoutProblemsIn(path, problems)
			c.Rules.ConfigVersion = before.Rules.ConfigVersion
			c.fail(file, path, "a patch may not set this, because a world of another version does not load")
		case isNew && !checked[keyOf(path[:2])]:
			checked[keyOf(path[:2])] = true
			problems = c.checkNewDefinition(o, path[:2], known[path[0]], problems)
		case change.DeletesNothing:
			c.warn(file, path, "there is nothing here to delete")
		case change.Deletes:
			explainDeletedKey(file, path, problems)
		}
		c.warnOfConflict(o, path)
	}
	for i, problem := range problems {
		if problem.IsMissing {
			problems[i].Err = c.withEarlierPatch(problem.Err, problem.Path)
		}
	}
	for _, change := range changes {
		c.setBy[keyOf(change.Path)] = o
		for end := range change.Path {
			c.changedBy[keyOf(change.Path[:end+1])] = o
		}
	}
	c.addProblems(nil, problems)
}

// explainDeletedKey rewords the problem that the key at path is missing, as its author can see that key in the patch.
func explainDeletedKey(file jsonfile.File, path []string, problems []jsonfile.Problem) {
	for i, problem := range problems {
		if problem.IsMissing && slices.Equal(problem.Path, path) {
			problems[i].Err = file.Errorf(path, "this key is needed, so null cannot delete it")
		}
	}
}

func withoutProblemsIn(path []string, problems []jsonfile.Problem) []jsonfile.Problem {
	return slices.DeleteFunc(problems, func(p jsonfile.Problem) bool { return startsWith(p.Path, path) })
}

// checkNewDefinition checks a definition that a patch has added, and returns the patch's remaining problems.
// If keys are missing, the author more likely meant to change a definition, and got its id wrong.
func (c *checker) checkNewDefinition(o origin, path []string, known map[ID]bool, problems []jsonfile.Problem) []jsonfile.Problem {
	file := o.files[pack.PatchFile]
	section, id := path[0], ID(path[1])
	if c.mayBeUnread(section, id) {
		c.record(path, nil)
		return withoutProblemsIn(path, problems)
	}
	var missing []string
	for _, problem := range problems {
		if problem.IsMissing && len(problem.Path) == 3 && startsWith(problem.Path, path) {
			missing = append(missing, problem.Path[2])
		}
	}
	if missing == nil {
		c.checkPrefix(o, file, path, id)
		c.definedBy[keyOf(path)] = o
		return problems
	}
	if deleter, isDeleted := c.patchOf(path); isDeleted {
		c.record(path, file.Errorf(path, "this %s cannot be changed, because %s deletes it",
			kindOf[section], deleter.files[pack.PatchFile].Name))
	} else {
		c.record(path, file.Errorf(path, "there is no %s %.64q to change, and a new one would also need %s%s",
			kindOf[section], id, strings.Join(missing, ", "), suggest(id, known)))
	}
	return withoutProblemsIn(path, problems)
}

// withEarlierPatch adds to an error about a missing value the patch that has deleted that value, if one has.
func (c *checker) withEarlierPatch(err error, path []string) error {
	if earlier, ok := c.patchOf(path); ok {
		return fmt.Errorf("%w; %s changes this too", err, earlier.files[pack.PatchFile].Name)
	}
	return err
}

// warnOfConflict warns if another pack has set what a pack's patch sets. The config folder is meant to override packs,
// and so is a pack those that it requires.
func (c *checker) warnOfConflict(o origin, path []string) {
	if earlier, ok := c.patchOf(path); ok && o.pack != nil && !has(o.requires, earlier.prefix) {
		c.warn(o.files[pack.PatchFile], path, "the packs %s and %s both set this, and %[2]s wins over %s",
			earlier.prefix, o.prefix, earlier.files[pack.PatchFile].Name)
	}
}
