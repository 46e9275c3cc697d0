package rawjson

import (
	"encoding/binary"
	"encoding/json/jsontext"
	"math/bits"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// AppendString appends s as a JSON string. Invalid UTF-8 becomes U+FFFD.
func AppendString(b []byte, s string) []byte {
	return append(AppendEscaped(append(b, '"'), s), '"')
}

// AppendEscaped is [AppendString] without the quotation marks, for a string that is written in pieces.
//
// Escaping is most of the cost of reading a large file, so ordinary text goes a
// block at a time here. The library takes over at anything unusual, and for the end.
func AppendEscaped(b []byte, s string) []byte {
	if len(s) >= 2*blockSize && utf8.ValidString(s) {
		b, s = appendOrdinary(b, s)
	}
	quoted, _ := jsontext.AppendQuote(b, s) // it fails only to report a replacement
	return append(quoted[:len(b)], quoted[len(b)+1:len(quoted)-1]...)
}

// shortEscapes holds the letter that follows the backslash, for the bytes that have one.
var shortEscapes = [256]byte{'"': '"', '\\': '\\', '\n': 'n', '\r': 'r', '\t': 't'}

const blockSize = 64

type block = [blockSize]byte

// appendOrdinary escapes as much of valid UTF-8 as it can, and returns the rest.
// It copies a whole block after each escape, and lets the next one overwrite what was too much.
func appendOrdinary(b []byte, s string) ([]byte, string) {
	text := unsafe.Slice(unsafe.StringData(s), len(s)) // it is only read
	i, n := 0, len(b)
blocks:
	for b = b[:cap(b)]; i+2*blockSize <= len(text); i += blockSize {
		if n+3*blockSize > len(b) {
			b = slices.Grow(b[:n], (len(text)-i)*9/8+3*blockSize)
			b = b[:cap(b)]
		}
		in, out := (*[2 * blockSize]byte)(text[i:]), (*[3 * blockSize]byte)(b[n:])
		copyBlock((*block)(out[:]), (*block)(in[:]))
		added := 0
		for marks := specials((*block)(in[:])); marks != 0; marks &= marks - 1 {
			at := bits.TrailingZeros64(marks) % blockSize // this and the mask below only spare bounds checks
			letter := shortEscapes[in[at]]
			if letter == 0 {
				break blocks
			}
			to := out[at+(added&(blockSize-1)):]
			to[0], to[1] = '\\', letter
			copyBlock((*block)(to[2:]), (*block)(in[at+1:]))
			added++
		}
		n += blockSize + added
	}
	for i < len(text) && !utf8.RuneStart(text[i]) {
		i, n = i-1, n-1
	}
	return b[:n], s[i:]
}

// copyBlock goes by quarters, which the compiler keeps in registers. An assignment would call memmove.
func copyBlock(to, from *block) {
	type quarter = [blockSize / 4]byte
	*(*quarter)(to[:]) = quarter(from[:])
	*(*quarter)(to[16:]) = quarter(from[16:])
	*(*quarter)(to[32:]) = quarter(from[32:])
	*(*quarter)(to[48:]) = quarter(from[48:])
}

// specials returns a bit for each byte that is a control character, a quote or a backslash.
func specials(in *block) uint64 {
	return specialsOf8(in[:]) | specialsOf8(in[8:])<<8 | specialsOf8(in[16:])<<16 | specialsOf8(in[24:])<<24 |
		specialsOf8(in[32:])<<32 | specialsOf8(in[40:])<<40 | specialsOf8(in[48:])<<48 | specialsOf8(in[56:])<<56
}

func specialsOf8(in []byte) uint64 {
	const ones, lows, highs, gather = 0x0101010101010101, 0x7f7f7f7f7f7f7f7f, 0x8080808080808080, 0x0002040810204081
	word := binary.LittleEndian.Uint64(in)
	low := word & lows
	// Each sum carries into a byte's high bit unless the byte is special. Flipping bit 1 swaps the quote with the space.
	notControlOrQuote, notBackslash := (low^ones*2)+ones*(0x7f-' '), (low^ones*'\\')+lows
	special := highs &^ ((notControlOrQuote & notBackslash) | word)
	return (special * gather) >> 56 // the product has the high bits side by side
}
