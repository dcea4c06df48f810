// Package configs is the default settings and the content, built into the binary.
package configs

import "embed"

// Files is this folder.
//
//go:embed *.json content/*.json
var Files embed.FS
