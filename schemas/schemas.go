// Package schemas embeds the JSON Schemas of the protocol, and of the files that people write.
// Tests generate them from the Go types; see internal/base/schematest.
package schemas

import "embed"

// Files holds the schemas of this folder.
//
//go:embed *.schema.json
var Files embed.FS
