// Package web is the browser client and the JavaScript SDK, built into the binary.
package web

import "embed"

// Files is what the game's port serves, as it is in this folder.
//
//go:embed index.html style.css layout.css manifest.json icon.svg icon.png app sdk
var Files embed.FS

// HostFiles is the host page. It is served only while the world has a co-host.
//
//go:embed host
var HostFiles embed.FS

// OwnerFiles is what the owner's page adds to the host page. Only the admin listener serves it.
//
//go:embed owner
var OwnerFiles embed.FS
