package config

import (
	"cmp"
	"go/ast"
	"go/parser"
	"go/token"
	"os"
	"reflect"
	"strings"
	"testing"
	"text/template"

	"driftlands/internal/base/schematest"
	"driftlands/internal/tide"
)

var settingsFiles = []struct {
	name   string
	fields reflect.Type
	source string
}{
	{"host", reflect.TypeFor[Host](), "settings.go"},
	{"save", reflect.TypeFor[Save](), "settings.go"},
	{"tide", reflect.TypeFor[tide.Settings](), "../tide/tide.go"},
}

func TestTheSchemasOfSettingsFilesAreThoseOfTheTable(t *testing.T) {
	g := schematest.Generator{IsPartial: true, Strings: map[string]schematest.Schema{
		"LogLevel":      {"enum": logLevels},
		"LogFormat":     {"enum": logFormats},
		"WebhookFormat": {"enum": webhookFormats},
		"WebhookTopic":  {"enum": WebhookTopics},
	}}
	for _, file := range settingsFiles {
		schema := g.File(file.name+".json", file.fields)
		for _, setting := range tableOf(file.fields) {
			property := schema["properties"].(schematest.Schema)[setting.Key].(schematest.Schema)
			property["description"] = strings.ReplaceAll(setting.Usage(), "`", "")
		}
		schematest.Check(t, file.name, schema)
	}
}

func TestTheReferencePageIsThatOfTheTable(t *testing.T) {
	tables := map[string][]referenceRow{}
	for _, file := range settingsFiles {
		comments := fieldComments(t, file.source, file.fields.Name())
		for _, setting := range tableOf(file.fields) {
			tables[file.name] = append(tables[file.name], rowOf(setting, comments[setting.field.Name]))
		}
	}
	var page strings.Builder
	check(t, template.Must(template.ParseFiles("testdata/settings.md.tmpl")).Execute(&page, tables))

	const path = "../../docs/reference/settings.md"
	if os.Getenv("UPDATE_SCHEMAS") != "" {
		check(t, os.WriteFile(path, []byte(page.String()), 0o644))
	}
	published, err := os.ReadFile(path)
	check(t, err)
	if string(published) != page.String() {
		t.Errorf("%s is stale; run this test with UPDATE_SCHEMAS=1", path)
	}
}

type referenceRow struct{ Key, Flag, Default, Range, Meaning, Properties string }

func rowOf(setting Setting, comment string) referenceRow {
	tag := setting.field.Tag
	help := strings.NewReplacer("<", "", ">", "").Replace(tag.Get("help"))
	help, defaultInWords, _ := strings.Cut(help, " (default: ")
	row := referenceRow{
		Key:     setting.Key,
		Flag:    setting.Flag(),
		Default: strings.TrimSuffix(defaultInWords, ")"),
		Meaning: strings.TrimSpace(help + ". " + comment),
	}
	if value, ok := tag.Lookup("default"); ok {
		row.Default = cmp.Or(row.Default, "`"+value+"`")
	} else if setting.IsSwitch() {
		row.Default = "off"
	}
	row.Default = cmp.Or(row.Default, "none")
	if least, ok := tag.Lookup("min"); ok {
		row.Range = least + "–" + tag.Get("max")
	}
	var properties []string
	for _, property := range []Property{restart, secret, travels} {
		if setting.Is(property) {
			properties = append(properties, string(property))
		}
	}
	row.Properties = strings.Join(properties, ", ")
	return row
}

// fieldComments returns the comment above each field of a struct, on one line.
func fieldComments(t *testing.T, source, typeName string) map[string]string {
	file, err := parser.ParseFile(token.NewFileSet(), source, nil, parser.ParseComments)
	check(t, err)
	comments := map[string]string{}
	for node := range ast.Preorder(file) {
		if spec, ok := node.(*ast.TypeSpec); ok && spec.Name.Name == typeName {
			for _, field := range spec.Type.(*ast.StructType).Fields.List {
				comments[field.Names[0].Name] = strings.Join(strings.Fields(field.Doc.Text()), " ")
			}
		}
	}
	return comments
}
