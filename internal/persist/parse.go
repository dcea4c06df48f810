package persist

import (
	"bytes"
	"errors"
	"slices"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/table"
)

// An Identity is what a save says of itself. It can be read from most damaged and newer saves too.
// A value that is missing, or of the wrong type, is "".
type Identity struct {
	WorldID, WorldName string
	// The versions are JSON numbers, as they were written.
	formatVersion, configVersion string
}

// Identify reads only as much of a file as it needs for the Identity.
func Identify(raw []byte) Identity {
	return identify(jsonfile.New("", raw).Text)
}

// Parse finds the tables of a save. It never fails: from a syntax error on, the rest is left in the envelope.
func Parse(path string, raw []byte) *Document {
	text := jsonfile.New(path, raw).Text
	// Looking for duplicate keys is slow, and the loader does it anyway.
	p := newParser(text, jsontext.AllowDuplicateNames(true))
	_ = p.eachMember(func(key string) error {
		switch key {
		case "tables":
			return p.eachMember(p.readTable)
		case "extensions":
			return p.eachMember(p.readExtension)
		}
		return p.SkipValue()
	})
	return &Document{Path: path, Identity: identify(text), Tables: p.tables, tail: text[p.tablesEnd:]}
}

var errFoundAll = errors.New("found all the keys")

func identify(text []byte) (id Identity) {
	wanted := map[string]struct {
		kind  jsontext.Kind
		value *string
	}{
		"saveFormatVersion": {'0', &id.formatVersion},
		"configVersion":     {'0', &id.configVersion},
		"worldId":           {'"', &id.WorldID},
		"worldName":         {'"', &id.WorldName},
	}
	p := newParser(text, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))
	_ = p.eachMember(func(key string) error {
		field, isWanted := wanted[key]
		if !isWanted || p.PeekKind() != field.kind {
			return p.SkipValue()
		}
		token, err := p.ReadToken()
		if err != nil {
			return err
		}
		*field.value = strings.ToValidUTF8(token.String(), "?")
		delete(wanted, key)
		if len(wanted) == 0 {
			return errFoundAll
		}
		return nil
	})
	return id
}

// A parser reads through the text of a save, and collects its tables without decoding their rows.
type parser struct {
	*jsontext.Decoder
	text      []byte
	tables    []*Table
	tablesEnd int // the offset after the last table that was read
}

func newParser(text []byte, options ...jsontext.Options) *parser {
	return &parser{Decoder: jsontext.NewDecoder(bytes.NewBuffer(text), options...), text: text}
}

// eachMember calls readValue with each key of the next object. It skips a value that is no object.
func (p *parser) eachMember(readValue func(key string) error) error {
	if p.PeekKind() != '{' {
		return p.SkipValue()
	}
	if _, err := p.ReadToken(); err != nil {
		return err
	}
	for {
		token, err := p.ReadToken()
		if err != nil || token.Kind() == '}' {
			return err
		}
		if err := readValue(token.String()); err != nil {
			return err
		}
	}
}

func (p *parser) readExtension(name string) error {
	return p.eachMember(func(key string) error {
		if key == "rows" {
			return p.readTable(extensionPrefix + name)
		}
		return p.SkipValue()
	})
}

func (p *parser) readTable(name string) error {
	if p.PeekKind() != '{' {
		return p.SkipValue()
	}
	start := p.offset() + bytes.IndexByte(p.text[p.offset():], '{')
	var rows []table.Row
	err := p.eachMember(func(key string) error {
		value, err := p.ReadValue()
		rows = append(rows, table.Row{Key: key, JSON: p.text[p.offset()-len(value) : p.offset()]})
		return err
	})
	if err != nil {
		return err
	}
	p.tables = append(p.tables, &Table{
		Name:   name,
		Rows:   slices.Values(rows),
		before: p.text[p.tablesEnd:start],
		text:   p.text[start:p.offset()],
	})
	p.tablesEnd = p.offset()
	return nil
}

func (p *parser) offset() int { return int(p.InputOffset()) }
