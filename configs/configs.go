// Package configs embeds the game's content in the binary.
package configs

import "embed"

// Files holds the content folder.
//
//go:embed content/*.json
var Files embed.FS
