package content

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"driftlands/internal/pack"
)

// A Manifest is a pack's pack.json.
type Manifest struct {
	Prefix          ID                      `json:"prefix"`                   // every id that the pack defines starts with this and a dot
	Name            Title                   `json:"name,omitzero"`            // what people call the pack
	Version         Version                 `json:"version,omitzero"`         // dotted numbers, such as "1.2.0"
	Author          Title                   `json:"author,omitzero"`          // who made the pack
	Description     Description             `json:"description,omitzero"`     // what the pack does
	Requires        map[ID]Version          `json:"requires,omitzero"`        // the prefix and the least version of each pack that must load before this one
	Settings        map[SettingName]Setting `json:"settings,omitzero"`        // what the host can choose, and scripts read
	StartingRecipes []ID                    `json:"startingRecipes,omitzero"` // recipes that every world knows
	Renamed         map[ID]ID               `json:"renamed,omitzero"`         // old id to present id
}

// ManifestOf returns the valid parts of a pack's manifest. Load reports the mistakes.
func ManifestOf(p pack.Pack) (m Manifest) {
	p.Files[pack.ManifestFile].DecodeValidParts(&m)
	return m
}

// A Title is a short text from a pack's author. It may have any character, so it reaches a terminal only through display.Text.
type Title string

// A Description is like a Title, but longer.
type Description string

// The limits on that text, in characters.
const maxTitle, maxDescription = 100, 500

// Check implements jsonfile.Checker.
func (t Title) Check() error { return checkLength(string(t), maxTitle) }

// Check implements jsonfile.Checker.
func (d Description) Check() error { return checkLength(string(d), maxDescription) }

func checkLength(text string, most int) error {
	if utf8.RuneCountInString(text) > most {
		return fmt.Errorf("is longer than the limit of %d characters", most)
	}
	return nil
}

// A Version is up to four numbers with dots between them, or "" for a pack that states none.
type Version string

var versionPattern = regexp.MustCompile(`^[0-9]{1,9}(\.[0-9]{1,9}){0,3}$`)

// Normalize implements jsonfile.Normalizer.
func (v Version) Normalize() string { return strings.TrimSpace(string(v)) }

// Check implements jsonfile.Checker.
func (v Version) Check() error {
	if !versionPattern.MatchString(string(v)) {
		return errors.New(`a version is up to four numbers with dots between them, like "1.2" or "1.2.0"`)
	}
	return nil
}

// Compare is negative if v is older than other, and positive if it is newer. A number that is left out counts as 0.
func (v Version) Compare(other Version) int { return slices.Compare(v.numbers(), other.numbers()) }

func (v Version) numbers() []int {
	numbers := make([]int, 4)
	for i, part := range strings.SplitN(string(v), ".", len(numbers)) {
		numbers[i], _ = strconv.Atoi(part)
	}
	return numbers
}

// Describe returns the version for a sentence.
func (v Version) Describe() string {
	if v == "" {
		return "no version"
	}
	return "version " + string(v)
}
