package index

import (
	"math/bits"
	"slices"
)

// A Summary is what the index knows of a file's content. The zero value rules nothing out.
type Summary struct {
	// filter has a bit set for every three bytes in a row. Its length is a power of two.
	filter []uint64
	Binary bool
	// NotUTF8 means that the filter can rule out only ASCII text.
	NotUTF8 bool
}

// Overlap is how many bytes each piece given to [Trigrams.Add] must repeat from the one before.
const Overlap = 2

const (
	maxFilterWords = 1 << 16
	// maxDensity is the share of a filter's bits that may be set, and so the chance that it seems to
	// hold a trigram that it does not. A word has several trigrams, and their chances multiply.
	maxDensity = 0.36
)

// hash takes three bytes from the low end of window. Setting each one's 0x20 bit makes it blind to ASCII case.
func hash(window uint32) uint32 {
	return uint32(uint64(window&0xffffff|0x202020) * 0x9e3779b97f4a7c15 >> 32)
}

// Trigrams gathers the filter of one file, on one goroutine.
type Trigrams struct{ filter []uint64 }

// NewTrigrams starts the filter of a file of about the given size.
func NewTrigrams(size int64) *Trigrams {
	return &Trigrams{make([]uint64, min(1<<bits.Len64(uint64(size/32)), maxFilterWords))}
}

// Add takes the next piece of the file's text.
func (t *Trigrams) Add(text []byte) {
	if len(text) <= Overlap {
		return
	}
	filter, mask := t.filter, uint32(len(t.filter)-1)
	window := uint32(text[0])<<8 | uint32(text[1])
	for _, b := range text[Overlap:] {
		window = window<<8 | uint32(b)
		h := hash(window)
		filter[h/64&mask] |= 1 << (h % 64)
	}
}

// Summary ends the use of t. It folds the filter in half for as long as it stays sparse enough.
func (t *Trigrams) Summary() Summary {
	filter := t.filter
	for half := len(filter) / 2; half > 0; half /= 2 {
		set := 0
		for i, word := range filter[half:] {
			set += bits.OnesCount64(filter[i] | word)
		}
		if float64(set) > maxDensity*64*float64(half) {
			break
		}
		for i, word := range filter[half:] {
			filter[i] |= word
		}
		filter = filter[:half]
	}
	return Summary{filter: slices.Clone(filter)}
}

// A Query is the hashed form of what a file must hold: for each set, all the trigrams of one of its strings.
type Query [][][]uint32

// NewQuery asks for a string from every one of the sets, in any ASCII case.
func NewQuery(sets [][]string) Query {
	query := make(Query, len(sets))
	for i, set := range sets {
		for _, text := range set {
			var hashes []uint32
			for ; len(text) > Overlap; text = text[1:] {
				hashes = append(hashes, hash(uint32(text[0])<<16|uint32(text[1])<<8|uint32(text[2])))
			}
			query[i] = append(query[i], hashes)
		}
	}
	return query
}

// MayHold is false only if the file certainly lacks what the query asks for.
func (s Summary) MayHold(query Query) bool {
	if s.filter == nil {
		return true
	}
	lacks := func(h uint32) bool { return s.filter[h/64&uint32(len(s.filter)-1)]&(1<<(h%64)) == 0 }
	for _, set := range query {
		if !slices.ContainsFunc(set, func(hashes []uint32) bool { return !slices.ContainsFunc(hashes, lacks) }) {
			return false
		}
	}
	return true
}
