package main

import (
	"cmp"
	"reflect"
	"strings"
	"testing"

	"driftlands/internal/base/schematest"
	"driftlands/internal/config"
	"driftlands/internal/tide"
)

func TestTheSchemasOfSettingsFilesAreThoseOfTheTypes(t *testing.T) {
	g := schematest.Generator{IsPartial: true, Strings: map[string]schematest.Schema{
		"LogLevel":      {"enum": config.LogLevels},
		"LogFormat":     {"enum": config.LogFormats},
		"WebhookFormat": {"enum": config.WebhookFormats},
	}}
	schematest.Check(t, "save", g.File("save.json", reflect.TypeFor[config.Save]()))
	schematest.Check(t, "tide", g.File("tide.json", reflect.TypeFor[tide.Settings]()))

	host := g.File("host.json", reflect.TypeFor[config.Host]())
	root := newRoot()
	for _, setting := range hostFlags {
		usage := setting.usage
		if flag := root.PersistentFlags().Lookup(setting.name); flag != nil {
			usage = cmp.Or(usage, flag.Usage)
		}
		property := host["properties"].(schematest.Schema)[setting.key].(schematest.Schema)
		property["description"] = strings.ReplaceAll(usage, "`", "")
	}
	schematest.Check(t, "host", host)
}
