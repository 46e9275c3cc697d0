package text

import "context"

// A Bookmark is a position whose place in the stored bytes is known, so that reading on needs no scan from the start.
// It serves for as long as those bytes stay the same. The zero value marks nothing.
type Bookmark struct {
	Position
	stored   int64 // not counting the byte order mark
	encoding string
}

// Nearer the start than this, a scan is too cheap to be worth avoiding.
var minBookmark int64 = 1 << 20

// nearest returns the window's bookmark if it is on the way to the window, else the start.
func (s *Source) nearest(w Window) Bookmark {
	mark := w.Bookmark
	if mark.encoding == s.Encoding.Name && (mark.Line < w.From.Line || mark.Line == w.From.Line && mark.Byte <= w.From.Byte) {
		return mark
	}
	return Bookmark{Position: Start, encoding: s.Encoding.Name}
}

// advance moves a bookmark on to a position, or returns none.
func (s *Source) advance(ctx context.Context, mark Bookmark, to Position) Bookmark {
	if to.at < minBookmark || s.Encoding.Name == "iso-2022-jp" { // What its bytes mean depends on earlier escapes.
		return Bookmark{}
	}
	left := to.at - mark.at
	mark.Position = to
	if s.Encoding.IsUTF8() {
		mark.stored += left
		return mark
	}
	decoder, size := s.Encoding.codec.NewDecoder(), min(left, scanSize)+8 // a whole character, at the least
	stored, decoded := make([]byte, size), make([]byte, size)
	for left > 0 {
		n, _ := s.stored.ReadAt(stored, int64(len(s.Encoding.BOM))+mark.stored)
		made, used, _ := decoder.Transform(decoded[:min(left, size)], stored[:n], false) // it stops where either buffer ends
		if made == 0 || ctx.Err() != nil {
			return Bookmark{}
		}
		left -= int64(made)
		mark.stored += int64(used)
	}
	return mark
}
