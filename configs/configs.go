// Package configs embeds the default settings and the game's content in the binary.
package configs

import "embed"

// Files holds the JSON files of this folder and of its content folder.
//
//go:embed *.json content/*.json
var Files embed.FS
