package pack

import (
	"io/fs"

	"driftlands/configs"
)

// HomesteadPrefix is that of the pack which is built into the binary.
const HomesteadPrefix = "homestead"

// Homestead reads the built-in pack. Its Path is no file's, and every error about its files starts with it.
func Homestead() Pack {
	const name = "(built in) " + HomesteadPrefix
	// The tests show that none of this fails.
	folder, _ := fs.Sub(configs.Files, HomesteadPrefix)
	var budget Budget
	p, _ := readPack(folder, name, name, &budget)
	p.loadImages(imagesIn(folder), &budget)
	p.BuiltIn = true
	return p
}
