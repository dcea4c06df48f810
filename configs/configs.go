// Package configs embeds the game's content in the binary.
package configs

import "embed"

// Files holds the content folder, and the pack homestead without its tests.
//
//go:embed content/*.json homestead/*.json homestead/*.star homestead/art/*.png
var Files embed.FS
