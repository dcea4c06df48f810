// Package schematest generates the published JSON Schemas from the Go types, for the tests that keep the two the same.
// After changing a type, run: UPDATE_SCHEMAS=1 go test -run Schemas ./internal/config ./internal/game/...
package schematest

import (
	"cmp"
	"maps"
	"reflect"
	"strconv"
	"strings"
)

// A Schema is a JSON Schema of draft 7, which editors know best.
type Schema = map[string]any

// A Generator makes the schemas of one file. It reads the same tags as package jsonfile.
type Generator struct {
	IsOpen    bool // objects may have keys that a later version adds
	IsPartial bool // no key is required, except in a list
	IsPatch   bool // a key may be null, except in a list
	// Strings has further keywords for string types, by the type's name.
	Strings map[string]Schema
	// Fields has keywords for fields, by Type.Field. They are the whole schema of a field that holds raw JSON.
	Fields map[string]Schema

	definitions Schema
}

// Document returns a whole schema file: the root, and the definitions that Of has collected.
func (g *Generator) Document(title string, root Schema) Schema {
	document := Schema{"$schema": "http://json-schema.org/draft-07/schema#", "title": title}
	if len(g.definitions) > 0 {
		document["definitions"] = g.definitions
	}
	maps.Copy(document, root)
	return document
}

// File returns the schema of a file that people write, which may have comments and a $schema key.
func (g *Generator) File(name string, t reflect.Type) Schema {
	root := g.inline(t, "")
	properties, _ := root["properties"].(Schema)
	properties = with(properties, Schema{"$schema": Schema{"type": "string"}})
	if names, ok := root["propertyNames"]; ok {
		root["propertyNames"] = Schema{"anyOf": []any{Schema{"const": "$schema"}, names}}
	}
	root = with(root, Schema{"properties": properties, "allowComments": true, "allowTrailingCommas": true})
	return g.Document("Driftlands "+name, root)
}

// Of returns the schema of a type. For a named struct, that is a reference to its definition.
func (g *Generator) Of(t reflect.Type) Schema { return g.of(t, "") }

func (g *Generator) of(t reflect.Type, tag reflect.StructTag) Schema {
	if t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	if t.Kind() != reflect.Struct || t.Name() == "" {
		return g.inline(t, tag)
	}
	return g.Define(t.Name(), g.inline(t, tag))
}

// Define adds a definition, and returns a reference to it.
func (g *Generator) Define(name string, schema Schema) Schema {
	name = strings.ToUpper(name[:1]) + name[1:]
	if g.definitions == nil {
		g.definitions = Schema{}
	}
	g.definitions[name] = schema
	return Schema{"$ref": "#/definitions/" + name}
}

// Object returns the schema of a struct, without defining it.
func (g *Generator) Object(t reflect.Type) Schema {
	properties := Schema{}
	var required []string
	for _, field := range reflect.VisibleFields(t) {
		name, option, _ := strings.Cut(field.Tag.Get("json"), ",")
		if name == "" || name == "-" {
			continue
		}
		properties[name] = g.property(t, field, option)
		if option != "omitzero" && !g.IsPartial {
			required = append(required, name)
		}
	}
	object := Schema{"type": "object", "properties": properties}
	if required != nil {
		object["required"] = required
	}
	if !g.IsOpen {
		object["additionalProperties"] = false
	}
	return describe(object, commentOn(t, ""))
}

func (g *Generator) property(parent reflect.Type, field reflect.StructField, option string) Schema {
	given := g.Fields[parent.Name()+"."+field.Name]
	if given["$ref"] != nil {
		return given
	}
	schema := Schema{"type": "string", "pattern": "^[0-9]+$"}
	if option != "string" {
		schema = g.orNull(g.of(field.Type, field.Tag))
	}
	if schema["$ref"] != nil {
		return schema // draft 7 ignores any keyword beside a reference
	}
	return with(describe(schema, cmp.Or(commentOn(parent, field.Name), field.Tag.Get("help"))), given)
}

// inline takes the tag of the field that has the type, or a list or a map of it.
func (g *Generator) inline(t reflect.Type, tag reflect.StructTag) Schema {
	switch t.Kind() {
	case reflect.Struct:
		return g.Object(t)
	case reflect.Map:
		schema := Schema{"type": "object", "additionalProperties": g.orNull(g.of(t.Elem(), tag))}
		if keys := g.Strings[t.Key().Name()]; keys != nil {
			schema["propertyNames"] = keys
		}
		return schema
	case reflect.Slice, reflect.Array:
		return g.list(t, tag)
	case reflect.String:
		return with(Schema{"type": "string"}, g.Strings[t.Name()])
	case reflect.Bool:
		return Schema{"type": "boolean"}
	case reflect.Int, reflect.Int64, reflect.Float64: // a float is only for a client that cannot write an integer
		schema := Schema{"type": "integer"}
		for key, keyword := range map[string]string{"min": "minimum", "max": "maximum"} {
			if n, err := strconv.Atoi(tag.Get(key)); err == nil {
				schema[keyword] = n
			}
		}
		return schema
	}
	panic("no schema for " + t.String())
}

// list has whole entries even in a patch, because a patch replaces a list as a whole.
func (g *Generator) list(t reflect.Type, tag reflect.StructTag) Schema {
	isPartial, isPatch := g.IsPartial, g.IsPatch
	defer func() { g.IsPartial, g.IsPatch = isPartial, isPatch }()
	g.IsPartial, g.IsPatch = false, false
	schema := Schema{"type": "array", "items": g.of(t.Elem(), tag)}
	if t.Kind() == reflect.Array {
		schema["minItems"] = t.Len()
		schema["maxItems"] = t.Len()
	}
	return schema
}

func (g *Generator) orNull(schema Schema) Schema {
	if !g.IsPatch {
		return schema
	}
	return OrNull(schema)
}

// OrNull also allows null.
func OrNull(schema Schema) Schema {
	if kind, ok := schema["type"].(string); ok && schema["enum"] == nil {
		return with(schema, Schema{"type": []string{kind, "null"}})
	}
	return Schema{"anyOf": []Schema{schema, {"type": "null"}}}
}

func with(schema, more Schema) Schema {
	both := Schema{}
	maps.Copy(both, schema)
	maps.Copy(both, more)
	return both
}

func describe(schema Schema, description string) Schema {
	if description == "" {
		return schema
	}
	return with(schema, Schema{"description": description})
}
