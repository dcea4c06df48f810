package content

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"driftlands/internal/config"
	"driftlands/internal/pack"
)

// loadManifests loads a pack for each manifest, from the folders p0, p1 and so on.
func loadManifests(hostSettings string, manifests ...string) (*Content, error) {
	files := config.Defaults().Content
	files[pack.SettingsFile] = fileOf("host", hostSettings)
	var packs []pack.Pack
	for i, manifest := range manifests {
		packs = append(packs, packOf(fmt.Sprint("p", i), "pack.json", manifest))
	}
	return Load(files, packs...)
}

func TestVersionsAreComparedNumberByNumber(t *testing.T) {
	for _, c := range []struct {
		a, b Version
		want int
	}{{"1.10", "1.9", 1}, {"1.2", "1.2.0", 0}, {"", "0", 0}, {"", "0.0.0.1", -1}, {"2", "1.999999999", 1}} {
		if got := c.a.Compare(c.b); got != c.want {
			t.Errorf("%q against %q is %d", c.a, c.b, got)
		}
	}
}

func TestAPackLoadsAfterThoseThatItRequiresAndOverridesThem(t *testing.T) {
	c, err := Load(config.Defaults().Content,
		packOf("1", "pack.json", `{"prefix": "z", "version": "1.10"}`, "patch.json", `{"rules": {"bagStacks": 7}}`),
		packOf("2", "pack.json", `{"prefix": "a", "requires": {"z": "1.9"}}`, "patch.json", `{"rules": {"bagStacks": 8}}`),
		packOf("3", "pack.json", `{"prefix": "m"}`))
	if err != nil {
		t.Fatal(err)
	}
	var order string
	for _, p := range c.Loaded {
		order += string(p.Prefix) + p.Source.Path
	}
	if order != "m3z1a2" || c.Rules.BagStacks != 8 || c.Warnings != nil {
		t.Errorf("got the order %s, %d stacks and the warnings %q", order, c.Rules.BagStacks, c.Warnings)
	}
}

func TestAnUnmetRequirementIsOneError(t *testing.T) {
	const needsB = `{"prefix": "a", "requires": {"b": "1.2"}}`
	for want, manifests := range map[string][]string{
		"p0/pack.json, line 1: requires.b: the pack a needs the pack b, which is missing": {needsB},
		"p0/pack.json, line 1: requires.b: the pack a needs version 1.2 or later of the pack b, which has version 1.1.9": {
			needsB, `{"prefix": "b", "version": "1.1.9"}`},
		"p0/pack.json, line 1: requires.b: the pack a needs version 1.2 or later of the pack b, which has no version": {
			needsB, `{"prefix": "b"}`},
		"p1/pack.json, line 1: requires.c: the requirements form a circle: b requires c, which requires b": {
			needsB, `{"prefix": "b", "version": "2", "requires": {"c": "0"}}`, `{"prefix": "c", "requires": {"b": "0"}}`},
		"p0/pack.json, line 1: requires.a: the requirements form a circle: a requires a": {`{"prefix": "a", "requires": {"a": "0"}}`},
		"p1/pack.json, line 1, column":                    {needsB, `{"prefix": "b" "version": "2"}`},
		"p1/pack.json, line 1: version: a version is":     {needsB, `{"prefix": "b", "version": "v2"}`},
		"p1/pack.json, line 1: version: must be a string": {needsB, `{"prefix": "b", "version": 1.10}`},
	} {
		_, err := loadManifests(`{}`, manifests...)
		wantLines(t, fmt.Sprint(err), want)
	}
	_, err := Load(config.Defaults().Content, packOf("a", "pack.json", needsB,
		"recipes.json", `{"a.r": {"tier": 1, "cost": {"b.gem": 1}, "item": "wood", "count": 1}}`))
	wantLines(t, fmt.Sprint(err), "a/pack.json, line 1: requires.b: the pack a needs the pack b")
}

const withSettings = `{"prefix": "home", "settings": {
	"cooldown": {"default": 60, "min": 0, "max": 3600}, "loud": {"default": false}, "kit": {"default": ["wood"]},
	"greeting": {"default": "hi"}, "limit": {"type": "integer", "default": "5"}}}`

func TestTheHostsValuesReplaceTheDefaults(t *testing.T) {
	for host, want := range map[string]map[string]any{
		`{}`: {"cooldown": int64(60), "loud": false, "kit": []string{"wood"}, "greeting": "hi", "limit": int64(5)},
		`{"home": {"cooldown": "8", /* why not */ "loud": "yes", "kit": "rope", "greeting": "",}}`: {
			"cooldown": int64(8), "loud": true, "kit": []string{"rope"}, "greeting": "", "limit": int64(5)},
	} {
		c, err := loadManifests(host, withSettings)
		if err != nil {
			t.Fatal(err)
		}
		if diff := cmp.Diff(want, c.Loaded[0].Values); diff != "" {
			t.Error(diff)
		}
	}
}

func TestEveryMistakeInTheHostsValuesHasItsLine(t *testing.T) {
	_, err := loadManifests(`{"home": {
		"cooldown": 4000,
		"greeting": null,
		"kit": ["wood", 3],
		"limt": 1,
		"loud": "very"}}`, withSettings)
	wantLines(t, fmt.Sprint(err),
		"host, line 2: home.cooldown: must be a whole number from 0 to 3600, not 4000",
		"host, line 3: home.greeting: must be a string, not null",
		"host, line 4: home.kit.1: must be a string",
		`host, line 5: home.limt: the pack has no such setting (it has cooldown, greeting, kit, limit, loud); did you mean "limit"?`,
		"host, line 6: home.loud: must be true or false")
}

func TestTheValuesOfAPackThatIsNotInstalledAreOnlyAWarning(t *testing.T) {
	c, err := loadManifests(`{"hone": {"cooldown": [1]}}`, withSettings)
	if err != nil {
		t.Fatal(err)
	}
	for _, warnings := range [][]string{c.Warnings, c.HostWarnings} {
		wantLines(t, strings.Join(warnings, "\n"),
			`host, line 1: hone: these settings are not used, because no pack has this prefix; did you mean "home"?`)
	}
}

func TestAMistakeInASettingIsOneErrorInTheManifest(t *testing.T) {
	for setting, want := range map[string]string{
		`{}`:                                 `settings.s: the key "default" is missing`,
		`{"default": null}`:                  "settings.s.default: must be true or false, a whole number,",
		`{"default": 1.5}`:                   "settings.s.default: must be a whole number",
		`{"default": 1, "min": 2}`:           "settings.s.default: must be a whole number from 2 to 2^53, not 1",
		`{"default": 1, "min": 2, "max": 0}`: "settings.s.min: is greater than max",
		`{"default": "1", "max": 2}`:         "settings.s: only an integer can have a min or a max, and this is a string",
		`{"default": 1, "type": "float"}`:    `settings.s.type: must be "boolean"`,
		`7`:                                  "settings.s: must be an object",
	} {
		_, err := loadManifests(`{"a": {"s": 1}}`, `{"prefix": "a", "settings": {"s": `+setting+`}}`)
		wantLines(t, fmt.Sprint(err), "p0/pack.json, line 1: "+want)
	}
}

func TestComparePacksNamesOnlyWhatDiffers(t *testing.T) {
	before, err := loadManifests(`{}`,
		`{"prefix": "same"}`, `{"prefix": "gone", "version": "3"}`, `{"prefix": "up"}`, `{"prefix": "edited"}`, withSettings)
	if err != nil {
		t.Fatal(err)
	}
	after, err := loadManifests(`{"home": {"kit": []}}`,
		withSettings, `{"prefix": "new"}`, `{"prefix": "up", "version": "2"}`, `{"prefix": "edited", "name": "E"}`, `{"prefix": "same"}`)
	if err != nil {
		t.Fatal(err)
	}
	const want = "[changed the pack edited removed the pack gone (version 3) changed the settings of the pack home " +
		"added the pack new changed the pack up from no version to version 2]"
	if got := fmt.Sprint(ComparePacks(before, after)); got != want {
		t.Error(got)
	}
}
