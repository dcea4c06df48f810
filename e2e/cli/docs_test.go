package cli

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	. "driftlands/e2e/harness"
)

var (
	fencedCode      = regexp.MustCompile("(?s)```.*?```")
	inlineCode      = regexp.MustCompile("`[^`\n]*`")
	markdownLink    = regexp.MustCompile(`\]\(([^)\s]+)\)`)
	markdownHeading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	notInAnAnchor   = regexp.MustCompile(`[^\pL\pN _-]`)
)

// proseOf returns a Markdown file without its blocks of code.
func proseOf(t *testing.T, page string) string {
	return fencedCode.ReplaceAllString(ReadFile(t, page), "")
}

// anchorsOf returns the anchors that GitHub gives to a page's headings.
func anchorsOf(t *testing.T, page string) map[string]bool {
	anchors := map[string]bool{}
	for _, heading := range markdownHeading.FindAllStringSubmatch(proseOf(t, page), -1) {
		name := strings.ReplaceAll(notInAnAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-")
		anchor := name
		for n := 1; anchors[anchor]; n++ {
			anchor = fmt.Sprintf("%s-%d", name, n)
		}
		anchors[anchor] = true
	}
	return anchors
}

func TestEveryRelativeLinkInTheMarkdownResolves(t *testing.T) {
	t.Parallel()
	const root = ".."
	var pages []string
	Check(t, filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		isHidden := name != root && strings.HasPrefix(entry.Name(), ".")
		if entry.IsDir() && (isHidden || entry.Name() == "node_modules" || entry.Name() == "vendor") {
			return filepath.SkipDir
		}
		if filepath.Ext(name) == ".md" {
			pages = append(pages, name)
		}
		return nil
	}))
	if len(pages) == 0 {
		t.Fatal("found no Markdown files")
	}

	for _, page := range pages {
		for _, link := range markdownLink.FindAllStringSubmatch(inlineCode.ReplaceAllString(proseOf(t, page), ""), -1) {
			file, anchor, hasAnchor := strings.Cut(link[1], "#")
			if strings.Contains(file, ":") {
				continue
			}
			target := page
			if file != "" {
				target = filepath.Join(filepath.Dir(page), file)
			}
			if _, err := os.Stat(target); err != nil {
				t.Errorf("%s links to %s, which does not exist", page, link[1])
			} else if hasAnchor && !anchorsOf(t, target)[anchor] {
				t.Errorf("%s links to %s, which is no heading", page, link[1])
			}
		}
	}
}
