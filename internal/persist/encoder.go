package persist

import (
	"crypto/sha256"
	"fmt"
	"maps"
	"slices"
	"strconv"

	"driftlands/internal/base/jsonfile"
	"driftlands/internal/table"
)

// headerChecksum is the key of the checksum that covers the header and the extensions.
const headerChecksum = "header"

// An Encoder turns views of one world into documents. It keeps the text and the checksum of
// each table until the table changes. It is not safe for concurrent use.
type Encoder struct {
	header Header
	// opaqueExtensions are those that no owner has adopted. They are written back as they were read.
	opaqueExtensions map[string]encodedExtension
	tables           map[string]*encodedTable
}

// An encodedTable caches the text and checksum of a table, for as long as its rows do not change.
type encodedTable struct {
	rows      table.Rows
	text      []byte
	checksum  []byte
	canonical canonicalRows // in place of the checksum, for an extension
}

// An encodedExtension is an extension as it is written to a save.
type encodedExtension struct {
	version   string
	table     Table
	canonical []byte // nil if it is opaque
}

func newEncoder(header Header, extensions map[string]extension) *Encoder {
	e := &Encoder{header: header, opaqueExtensions: map[string]encodedExtension{}, tables: map[string]*encodedTable{}}
	for name, x := range extensions {
		rows := slices.Values(x.rows())
		t := Table{Name: extensionPrefix + name, Rows: rows, text: appendTable(nil, rows)}
		e.opaqueExtensions[name] = encodedExtension{version: string(x.Version), table: t}
	}
	return e
}

// Fork returns an encoder of the same world, for another goroutine.
func (e *Encoder) Fork() *Encoder {
	return &Encoder{header: e.header, opaqueExtensions: e.opaqueExtensions, tables: map[string]*encodedTable{}}
}

// Rename changes the world's name in the saves that follow.
func (e *Encoder) Rename(name string) { e.header.WorldName = name }

// Encode returns the save of a view. The document shares the encoder's buffers, so it is valid until the next call.
func (e *Encoder) Encode(view table.View) *Document {
	doc, _ := e.encode(view)
	return doc
}

func (e *Encoder) encode(view table.View) (doc *Document, checksums []table.Row) {
	header := e.encodeHeader(view)
	doc = &Document{Identity: identify(header), tail: append(slices.Clip(header), `  "tables": {`...)}

	extensions := maps.Clone(e.opaqueExtensions)
	for _, rows := range view.Tables {
		if !rows.Saved {
			continue
		}
		encoded := e.encodeTable(rows)
		t := Table{Name: tableName(rows.Spec), Rows: rows.All(), spec: rows.Spec, text: encoded.text}
		if rows.Version == 0 {
			doc.tail = appendRow(doc.tail, len(checksums), "    ", table.Row{Key: rows.ID})
			doc.addTable(t)
			checksums = append(checksums, table.Row{Key: rows.ID, JSON: encoded.checksum})
		} else if rows.Len() > 0 {
			extensions[rows.ID] = encodedExtension{strconv.FormatInt(rows.Version, 10), t, encoded.canonical.text}
		}
	}
	doc.tail = closeObject(doc.tail, len(checksums), "  ")

	doc.tail = append(doc.tail, ",\n  \"extensions\": {"...)
	for i, name := range sortedKeys(extensions) {
		doc.tail = appendRow(doc.tail, i, "    ", table.Row{Key: name})
		doc.tail = fmt.Appendf(doc.tail, `{"version": %s, "rows": `, extensions[name].version)
		doc.addTable(extensions[name].table)
		doc.tail = append(doc.tail, '}')
	}
	doc.tail = closeObject(doc.tail, len(extensions), "  ")

	hashed := append([][]byte{header}, e.canonical(extensions)...)
	checksums = slices.Insert(checksums, 0, table.Row{Key: headerChecksum, JSON: checksum(hashed...)})
	doc.tail = append(doc.tail, ",\n  \"checksums\": {"...)
	for i, row := range checksums {
		doc.tail = appendRow(doc.tail, i, "    ", row)
	}
	doc.tail = append(doc.tail, "\n  }\n}\n"...)
	return doc, checksums
}

// addTable puts a table at the end of the document.
func (d *Document) addTable(t Table) {
	t.before = d.tail
	d.Tables = append(d.Tables, &t)
	d.tail = nil
}

func (e *Encoder) encodeHeader(view table.View) []byte {
	text := []byte("{\n")
	line := func(key string, value []byte) { text = fmt.Appendf(text, "  %q: %s,\n", key, value) }
	line("saveFormatVersion", jsonfile.Encode(FormatVersion))
	line("configVersion", jsonfile.Encode(e.header.ConfigVersion))
	line("worldId", jsonfile.Encode(e.header.WorldID))
	if e.header.WorldName != "" {
		line("worldName", jsonfile.Encode(e.header.WorldName))
	}
	line("worldSeed", jsonfile.Encode(e.header.WorldSeed))
	line(table.TideCell, view.Cell(table.TideCell))
	line(table.CountersCell, view.Cell(table.CountersCell))
	return text
}

func (e *Encoder) encodeTable(rows table.Rows) *encodedTable {
	name := tableName(rows.Spec)
	t := e.tables[name]
	if t == nil {
		t = &encodedTable{text: make([]byte, 0, roomFor(rows))}
		e.tables[name] = t
	}
	if t.rows != rows {
		t.text = appendTable(t.text[:0], rows.All())
		if rows.Version == 0 {
			t.checksum = checksum(t.text)
		} else {
			t.canonical.update(rows.All())
		}
		t.rows = rows
	}
	return t
}

// roomFor returns a little more than the size of a table's text, because growing a large buffer is slow.
func roomFor(rows table.Rows) (size int) {
	for row := range rows.All() {
		size += len(row.Key) + len(row.JSON) + len(",\n      \"\": ")
	}
	return size + size/8
}

// canonical returns, in pieces, the form of the extensions that is hashed.
func (e *Encoder) canonical(extensions map[string]encodedExtension) (parts [][]byte) {
	text := []byte{'{'}
	for i, name := range slices.SortedFunc(maps.Keys(extensions), compareUTF16) {
		x := extensions[name]
		if i > 0 {
			text = append(text, ',')
		}
		if x.canonical == nil {
			x.canonical = e.canonicalOfOpaque(x.table)
		}
		parts = append(parts, append(table.Row{Key: name}.AppendKey(text), `:{"rows":`...), x.canonical)
		text = fmt.Appendf(nil, `,"version":%s}`, x.version)
	}
	return append(parts, append(text, '}'))
}

func (e *Encoder) canonicalOfOpaque(t Table) []byte {
	if e.tables[t.Name] == nil {
		var rows canonicalRows
		rows.update(t.Rows)
		e.tables[t.Name] = &encodedTable{canonical: canonicalRows{text: rows.text}}
	}
	return e.tables[t.Name].canonical.text
}

// checksum returns a JSON string.
func checksum(parts ...[]byte) []byte {
	hash := sha256.New()
	for _, part := range parts {
		hash.Write(part)
	}
	return fmt.Appendf(nil, `"%x"`, hash.Sum(nil))
}
