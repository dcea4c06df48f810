// Package mapimage draws a world from above, as a PNG.
package mapimage

import (
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/draw"
	"image/png"

	"driftlands/internal/game"
)

const (
	unitsPerPixel = 10
	marginPixels  = 20
	sea           = "#2589b3"
)

// PNG draws the patches on a sea that is just large enough for them.
func PNG(patches []game.MapRect) ([]byte, error) {
	rectangle := func(p game.MapRect) image.Rectangle {
		return image.Rect(int(p.X), int(p.Y), int(p.X+p.W), int(p.Y+p.H))
	}
	var all image.Rectangle
	for _, p := range patches {
		all = all.Union(rectangle(p))
	}
	pixels := func(r image.Rectangle) image.Rectangle {
		r = r.Sub(all.Min)
		return image.Rectangle{
			Min: r.Min.Div(unitsPerPixel),
			Max: r.Max.Div(unitsPerPixel),
		}.Add(image.Pt(marginPixels, marginPixels))
	}
	picture := image.NewRGBA(pixels(all).Inset(-marginPixels))
	fill := func(r image.Rectangle, hex string) {
		c := color.RGBA{A: 255}
		_, _ = fmt.Sscanf(hex, "#%02x%02x%02x", &c.R, &c.G, &c.B) // the content's colors have been checked
		draw.Draw(picture, r, image.NewUniform(c), image.Point{}, draw.Src)
	}
	fill(picture.Bounds(), sea)
	for _, p := range patches {
		fill(pixels(rectangle(p)), p.Color)
	}
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	return file.Bytes(), err
}
