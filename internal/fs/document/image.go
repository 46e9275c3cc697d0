package document

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/kovidgoyal/imaging"
)

// What the strictest of the common hosts accept.
const (
	maxSide      = 2000
	maxImageSize = 3_750_000 // 5 MB as base64
)

const maxPixels = 120_000_000

// An Image is a picture in a form that hosts accept.
type Image struct {
	Data           []byte
	MediaType      string
	Size, Original image.Point
}

// FitImage returns a picture upright, within hosts' limits, and as PNG, JPEG, GIF or WebP.
// One that is all of that already is returned as it is. The error for other content is [image.ErrFormat].
func FitImage(ctx context.Context, content []byte) (Image, error) {
	fitted, err := describe(content)
	if err != nil {
		return Image{}, err
	}
	original := fitted.Size
	if original.X*original.Y > maxPixels {
		return Image{}, fmt.Errorf("it is %dx%d, and the limit is %d million pixels; make a smaller copy", original.X, original.Y, maxPixels/1_000_000)
	}
	if !fitted.accepted() || mayBeTurned(content) {
		redrawn, err := inWorker(ctx, None, content, 0)
		if err != nil {
			return Image{}, err
		}
		fitted, err = describe(redrawn)
		if err != nil {
			return Image{}, err
		}
	} else if mayBeCutShort(content) {
		if _, _, err := image.Decode(bytes.NewReader(content)); err != nil {
			return Image{}, corrupt(err)
		}
	}
	fitted.Original = original
	return fitted, nil
}

func describe(content []byte) (Image, error) {
	config, format, err := image.DecodeConfig(bytes.NewReader(content))
	return Image{Data: content, MediaType: "image/" + format, Size: image.Pt(config.Width, config.Height)}, err
}

// accepted reports whether hosts take the image as it is.
func (i Image) accepted() bool {
	isCommon := slices.Contains([]string{"image/png", "image/jpeg", "image/gif", "image/webp"}, i.MediaType)
	return isCommon && max(i.Size.X, i.Size.Y) <= maxSide && len(i.Data) <= maxImageSize
}

// mayBeTurned looks for EXIF's orientation field, in either byte order, with a value other than upright.
// A chance match only costs a redrawing, in which the metadata is parsed in full.
func mayBeTurned(content []byte) bool {
	for _, field := range [][2]string{{"\x01\x12\x00\x03\x00\x00\x00\x01", "\x00\x01"}, {"\x12\x01\x03\x00\x01\x00\x00\x00", "\x01\x00"}} {
		if _, value, found := bytes.Cut(content, []byte(field[0])); found && !bytes.HasPrefix(value, []byte(field[1])) {
			return true
		}
	}
	return false
}

// mayBeCutShort reports whether a PNG or JPEG lacks its closing marker, as a broken download does.
func mayBeCutShort(content []byte) bool {
	return bytes.HasPrefix(content, []byte("\x89PNG")) && !bytes.HasSuffix(content, []byte("IEND\xae\x42\x60\x82")) ||
		bytes.HasPrefix(content, []byte("\xff\xd8")) && !bytes.HasSuffix(content, []byte("\xff\xd9"))
}

// redraw keeps a drawing as PNG while that is small enough, since JPEG blurs text.
func redraw(content []byte) ([]byte, error) {
	picture, err := imaging.Decode(bytes.NewReader(content), imaging.Backends(imaging.GO_IMAGE))
	if err != nil { // the fault may lie in the metadata alone
		picture, _, err = image.Decode(bytes.NewReader(content))
		if err != nil {
			return nil, corrupt(err)
		}
	}
	size := picture.Bounds().Size()
	if side := max(size.X, size.Y); side > maxSide {
		picture = imaging.Resize(picture, max(size.X*maxSide/side, 1), max(size.Y*maxSide/side, 1), imaging.CatmullRom)
	}
	var out bytes.Buffer
	if original, _ := describe(content); original.MediaType != "image/jpeg" {
		if err := imaging.Encode(&out, picture, imaging.PNG); err != nil || out.Len() <= maxImageSize {
			return out.Bytes(), err
		}
		out.Reset()
		picture = imaging.OverlayCenter(imaging.New(picture.Bounds().Dx(), picture.Bounds().Dy(), color.White), picture, 1)
	}
	err = imaging.Encode(&out, picture, imaging.JPEG, imaging.JPEGQuality(85))
	return out.Bytes(), err
}
