package content

import (
	"reflect"
	"testing"

	"driftlands/internal/base/schematest"
)

func TestTheSchemasOfContentFilesAreThoseOfTheTypes(t *testing.T) {
	formats := map[string]schematest.Schema{
		"ID":        {"pattern": idPattern.String()},
		"Color":     {"pattern": colorPattern.String()},
		"Slot":      {"enum": Slots},
		"ImageName": {"pattern": `\.[Pp][Nn][Gg]$`},

		"Title":       {"maxLength": maxTitle},
		"Description": {"maxLength": maxDescription},
		"Version":     {"pattern": versionPattern.String()},
		"SettingName": {"pattern": settingNamePattern.String()},
		"SettingType": {"enum": settingTypes},
	}
	for field := range reflect.TypeFor[Definitions]().Fields() {
		name := field.Tag.Get("json")
		g := schematest.Generator{Strings: formats}
		schematest.Check(t, name, g.File(name+".json", field.Type))
	}
	g := schematest.Generator{Strings: formats}
	g.Fields = map[string]schematest.Schema{"Setting.Default": g.Define("Default", schematest.Schema{
		"description": "the value, unless the host sets another",
		"anyOf": []schematest.Schema{
			{"type": "boolean"}, {"type": "integer"}, {"type": "string"}, {"type": "array", "items": schematest.Schema{"type": "string"}},
		},
	})}
	schematest.Check(t, "pack", g.File("pack.json", reflect.TypeFor[Manifest]()))

	g = schematest.Generator{Strings: formats, IsPartial: true, IsPatch: true}
	patch := g.File("patch.json", reflect.TypeFor[Definitions]())
	rules := patch["definitions"].(schematest.Schema)["Rules"].(schematest.Schema)
	delete(rules["properties"].(schematest.Schema), "configVersion")
	schematest.Check(t, "patch", patch)
}
