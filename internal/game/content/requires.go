package content

import (
	"bytes"
	"cmp"
	"slices"
	"strings"

	"driftlands/internal/pack"
)

// checkRequirements reports each required pack that is missing or too old.
func (c *checker) checkRequirements(packs []LoadedPack) {
	versions := map[ID]Version{} // two folders may share a prefix, and then the newer counts
	hasBadVersion := map[ID]bool{}
	for _, p := range packs {
		if c.isBroken(jsonPath(p.Source.Files[pack.ManifestFile].Name, "version")) {
			hasBadVersion[p.Prefix] = true
		}
		if p.Version.Compare(versions[p.Prefix]) >= 0 {
			versions[p.Prefix] = p.Version
		}
	}
	for _, p := range packs {
		file := p.Source.Files[pack.ManifestFile]
		for prefix, least := range Sorted(p.Requires) {
			path := jsonPath("requires", prefix)
			version, isInstalled := versions[prefix]
			switch {
			case prefix.Check() != nil, hasBadVersion[prefix]: // decoding has reported it
			case !isInstalled:
				c.missingPacks[prefix] = true
				if !has(versions, "") { // a pack whose manifest is broken may be the one
					c.fail(file, path, "the pack %s needs the pack %s, which is missing%s", p.Prefix, prefix, suggest(prefix, keys(versions)))
				}
			case version.Compare(least) < 0:
				c.fail(file, path, "the pack %s needs version %s or later of the pack %s, which has %s",
					p.Prefix, least, prefix, version.Describe())
			}
		}
	}
}

// inLoadOrder takes, again and again, the first pack by prefix whose required packs are all taken.
func (c *checker) inLoadOrder(packs []LoadedPack) (ordered []LoadedPack) {
	// The order must not depend on the names of folders, which differ between machines.
	waiting := slices.SortedStableFunc(slices.Values(packs), func(a, b LoadedPack) int {
		patchA, patchB := a.Source.Files[pack.PatchFile], b.Source.Files[pack.PatchFile]
		return cmp.Or(cmp.Compare(a.Prefix, b.Prefix), bytes.Compare(patchA.Raw, patchB.Raw))
	})
	for len(waiting) > 0 {
		i := slices.IndexFunc(waiting, func(p LoadedPack) bool { return p.firstRequired(waiting) < 0 })
		if i < 0 {
			c.failOnCircle(waiting)
			return append(ordered, waiting...)
		}
		ordered = append(ordered, waiting[i])
		waiting = slices.Delete(waiting, i, i+1)
	}
	return ordered
}

// firstRequired returns the index of the first of these packs that p requires, or -1.
func (p LoadedPack) firstRequired(packs []LoadedPack) int {
	return slices.IndexFunc(packs, func(other LoadedPack) bool { return other.Prefix != "" && has(p.Requires, other.Prefix) })
}

// failOnCircle takes packs of which each requires one of them. Following the requirements must then lead into a circle.
func (c *checker) failOnCircle(packs []LoadedPack) {
	var visited []int
	at := 0
	for !slices.Contains(visited, at) {
		visited = append(visited, at)
		at = packs[at].firstRequired(packs)
	}
	var required []string
	for _, i := range append(visited[slices.Index(visited, at)+1:], at) {
		required = append(required, string(packs[i].Prefix))
	}
	c.fail(packs[at].Source.Files[pack.ManifestFile], jsonPath("requires", required[0]),
		"the requirements form a circle: %s requires %s", packs[at].Prefix, strings.Join(required, ", which requires "))
}
