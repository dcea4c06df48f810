package pack

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"maps"
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/go-json-experiment/json"

	"driftlands/internal/base/jsonfile"
)

// maxImageSide is in pixels.
const maxImageSide = 2048

// The limits on the images of all packs together. Every player downloads them, a phone keeps
// them in memory at four bytes a pixel, and they must fit in a backup.
const (
	maxImages     = 1000
	maxArtBytes   = 32 << 20
	maxMegapixels = 64
)

// An ImageName is the path of a PNG file in a pack. It is in lower case, and matches a file in any case.
type ImageName string

var (
	// imageNamePattern allows only ASCII, because systems and zip programs disagree on how to store other letters.
	imageNamePattern = regexp.MustCompile(`^([\w(][\w .()+-]*/){0,8}[\w(][\w .()+-]*$`)
	// refusedByWindows matches a device's name, and a folder whose name ends in a dot or a space.
	refusedByWindows = regexp.MustCompile(`(^|/)(con|prn|aux|nul|com\d|lpt\d)[./]|[. ]/`)
	leavesPack       = regexp.MustCompile(`^/|^~|:|(^|/)\.\./`)
)

// Normalize implements jsonfile.Normalizer.
func (n ImageName) Normalize() string {
	name := strings.ToLower(strings.TrimSpace(string(n)))
	return strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "./")
}

// Check implements jsonfile.Checker.
func (n ImageName) Check() error {
	switch name := string(n); {
	case leavesPack.MatchString(name):
		return errors.New(`must be a file inside the pack, like "art/gem.png"`)
	case !strings.HasSuffix(name, ".png"):
		return errors.New(`must name a PNG file, like "art/gem.png"`)
	case len(name) > 128 || !imageNamePattern.MatchString(name):
		return errors.New("an image's path is up to 128 of a-z, 0-9, spaces and _ . - + ( ), with / after a folder")
	case refusedByWindows.MatchString(name):
		return errors.New("this path cannot exist on Windows; rename the file or its folder")
	}
	return nil
}

// An Image is a PNG file, or the reason why it cannot be used.
type Image struct {
	PNG []byte
	Err error
}

// A Budget counts the files of all packs against their limits.
type Budget struct {
	JSON                  jsonfile.Budget
	images, bytes, pixels int
	scriptBytes           int
}

// loadImages reads and checks the images that the pack's files name. Any other image in the pack is left alone.
func (p *Pack) loadImages(read imageReader, budget *Budget) {
	names := map[ImageName]bool{}
	for _, file := range p.Files {
		var value any
		_ = json.Unmarshal(file.Text, &value) // a mistake is reported when the file is decoded
		collectImageNames(value, names)
	}
	p.Images = map[ImageName]Image{}
	for _, name := range slices.Sorted(maps.Keys(names)) {
		data, err := budget.load(name, read)
		p.Images[name] = Image{data, err}
	}
}

// collectImageNames finds the valid look.image values at any depth.
func collectImageNames(value any, names map[ImageName]bool) {
	object, _ := value.(map[string]any)
	look, _ := object["look"].(map[string]any)
	written, _ := look["image"].(string)
	if name := ImageName(ImageName(written).Normalize()); name.Check() == nil {
		names[name] = true
	}
	for _, inner := range object {
		collectImageNames(inner, names)
	}
}

func (b *Budget) load(name ImageName, read imageReader) ([]byte, error) {
	b.images++
	if err := b.check(); err != nil {
		return nil, err
	}
	data, err := read(name)
	if err != nil {
		return nil, err
	}
	width, height, err := pngSize(name, data)
	if err != nil {
		return nil, err
	}
	if width > maxImageSide || height > maxImageSide {
		return nil, fmt.Errorf("%s is %d by %d pixels, and the limit is %d by %[4]d", name, width, height, maxImageSide)
	}
	b.bytes += len(data)
	b.pixels += int(width * height)
	if err := b.check(); err != nil {
		return nil, err
	}
	return data, nil
}

// ErrTooMuchArt is the error of every image past the limits on all images together.
var ErrTooMuchArt = fmt.Errorf("the images of all packs together are past the limit of %d files, %d MiB or %d megapixels",
	maxImages, maxArtBytes>>20, maxMegapixels)

func (b *Budget) check() error {
	if b.images > maxImages || b.bytes > maxArtBytes || b.pixels > maxMegapixels*1_000_000 {
		return ErrTooMuchArt
	}
	return nil
}

// A pngHeader is the start of every PNG file.
type pngHeader struct {
	Signature     [8]byte
	Length        uint32
	Type          [4]byte
	Width, Height uint32
	Format        [5]byte
	Checksum      uint32 // from Type to Format
}

// pngEnd is the type and the checksum of the last chunk of every PNG file.
const pngEnd = "IEND\xae\x42\x60\x82"

// pngSize reads only the header, because the server never draws an image. Even png.DecodeConfig reads further,
// and refuses files that browsers draw.
func pngSize(name ImageName, data []byte) (width, height uint32, err error) {
	var header pngHeader
	length, err := binary.Decode(data, binary.BigEndian, &header)
	switch mediaType := http.DetectContentType(data); {
	case len(data) == 0:
		return 0, 0, fmt.Errorf("%s is empty", name)
	case mediaType != "image/png":
		return 0, 0, fmt.Errorf("%s is not a PNG, but %s; export it as a PNG, as renaming it is not enough", name, mediaType)
	case err != nil || !bytes.Contains(data, []byte(pngEnd)):
		return 0, 0, fmt.Errorf("%s is cut short; save it again", name)
	case string(header.Type[:]) != "IHDR" || crc32.ChecksumIEEE(data[12:length-4]) != header.Checksum:
		return 0, 0, fmt.Errorf("%s is damaged; save it again", name)
	}
	return header.Width, header.Height, nil
}
