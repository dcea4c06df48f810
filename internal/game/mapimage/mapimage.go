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
	seaColor      = "#2589b3"
)

// A Map is a picture, and where the world's tiles are in it.
type Map struct {
	PNG []byte `json:"png" show:"cohost"`
	// OriginX and OriginY are the pixel at the top left corner of the tile 0,0.
	OriginX       int `json:"originX" show:"cohost"`
	OriginY       int `json:"originY" show:"cohost"`
	PixelsPerTile int `json:"pixelsPerTile" show:"cohost"`
}

// Draw draws the rectangles, in order, on a sea that is just large enough for them.
func Draw(rects []game.MapRect) (Map, error) {
	rectangle := func(rect game.MapRect) image.Rectangle {
		return image.Rect(int(rect.X), int(rect.Y), int(rect.X+rect.W), int(rect.Y+rect.H))
	}
	var bounds image.Rectangle
	for _, rect := range rects {
		bounds = bounds.Union(rectangle(rect))
	}
	toPixels := func(r image.Rectangle) image.Rectangle {
		r = r.Sub(bounds.Min)
		return image.Rectangle{
			Min: r.Min.Div(unitsPerPixel),
			Max: r.Max.Div(unitsPerPixel),
		}.Add(image.Pt(marginPixels, marginPixels))
	}
	picture := image.NewRGBA(toPixels(bounds).Inset(-marginPixels))
	fill := func(r image.Rectangle, hex string) {
		c := color.RGBA{A: 255}
		_, _ = fmt.Sscanf(hex, "#%02x%02x%02x", &c.R, &c.G, &c.B) // the content's colors have been checked
		draw.Draw(picture, r, image.NewUniform(c), image.Point{}, draw.Src)
	}
	fill(picture.Bounds(), seaColor)
	for _, rect := range rects {
		fill(toPixels(rectangle(rect)), rect.Color)
	}
	var file bytes.Buffer
	err := png.Encode(&file, picture)
	origin := toPixels(image.Rectangle{}).Min
	return Map{file.Bytes(), origin.X, origin.Y, game.TileUnits / unitsPerPixel}, err
}
