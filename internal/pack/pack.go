// Package pack finds, reads and writes content packs: folders or zip files with JSON files, the images that
// those name, and scripts. It does not know what the files mean.
package pack

import (
	"bytes"
	"maps"

	"driftlands/internal/base/jsonfile"
)

// The files of a pack that are not named after a part of the content.
const (
	ManifestFile = "pack.json"
	PatchFile    = "patch.json"
)

// SettingsFile is the file in the config folder in which the host overrides the packs' settings.
const SettingsFile = "pack-settings.json"

// FileNames are the JSON files that a pack may have.
var FileNames = []string{
	ManifestFile, "items.json", "nodes.json", "recipes.json", "structures.json", "enemies.json", "lands.json", PatchFile,
}

// A Pack is a content pack.
type Pack struct {
	Path  string                   // of its folder or zip file
	Files map[string]jsonfile.File // by their names in FileNames
	// Scripts are by their names in lower case.
	Scripts map[string]jsonfile.File
	Images  map[ImageName]Image // see loadImages
	// HasMainPy is for a warning, because an author may take that file for a script.
	HasMainPy bool
	BuiltIn   bool
}

// Prefix returns the prefix that the manifest states, valid or not, or "" if it states none.
func (p Pack) Prefix() string {
	var manifest struct {
		Prefix string `json:"prefix"`
	}
	p.Files[ManifestFile].DecodeValidParts(&manifest)
	return manifest.Prefix
}

// Contents returns the bytes of every file that is in use, by its path in the pack.
func (p Pack) Contents() map[string][]byte {
	contents := map[string][]byte{}
	for name, file := range p.Files {
		contents[name] = file.Raw
	}
	for name, file := range p.Scripts {
		contents[name] = file.Raw
	}
	for name, image := range p.Images {
		if image.Err == nil {
			contents[string(name)] = image.PNG
		}
	}
	return contents
}

// Equal reports whether two packs have the same contents.
func (p Pack) Equal(other Pack) bool {
	return maps.EqualFunc(p.Contents(), other.Contents(), bytes.Equal)
}
