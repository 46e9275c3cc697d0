package grep

import (
	"bytes"
	"encoding/binary"
	"math/bits"
	"slices"
	"strings"
)

// A prefilter finds the lines that hold a pattern's literals, by looking for
// the rarest bytes of each. What is rare differs between code, logs and
// languages, so it samples the text as it goes.
type prefilter struct {
	*literals
	needles []needle // none if the automaton alone is quicker

	counts         [256]float32 // of sampled bytes, fading with age
	seen, nextPlan int
}

// A needle is one literal, with the places in it of its two rarest bytes. If they are
// the same, one byte is rare enough for bytes.IndexByte, which runs at the speed of memory.
type needle struct {
	text          string
	first, second int
	next          int // where in the chunk it was last found
}

// Costs in nanoseconds. They need only be right in proportion.
const (
	byteCost      = 0.02 // of bytes.IndexByte, for each byte of text
	pairCost      = 0.06 // of indexPair
	automatonCost = 1.5
	stopCost      = 12  // for each place that the first two stop at
	lineCost      = 100 // for each line that then goes to the automaton
)

const sampleSize, planInterval = 512, 128 << 10

// start prepares for a new chunk of text.
func (p *prefilter) start(chunk []byte) {
	p.seen += len(chunk)
	if p.seen > p.nextPlan {
		p.nextPlan = p.seen + min(p.seen, planInterval)
		p.plan(new(p.sample(chunk)))
	}
	for i := range p.needles {
		p.needles[i].next = -1
	}
}

// sample returns each byte's share of the recent text.
func (p *prefilter) sample(chunk []byte) (shares [256]float32) {
	for at, stride := 0, len(chunk)/sampleSize|1; at < len(chunk); at += stride {
		p.counts[chunk[at]]++
	}
	var total float32
	for b := range p.counts {
		p.counts[b] = p.counts[b]*7/8 + 0.01
		total += p.counts[b]
	}
	for b, count := range p.counts {
		shares[b] = count / total
	}
	return shares
}

// plan chooses the cheapest of the sets that a match needs.
func (p *prefilter) plan(shares *[256]float32) {
	p.needles = nil
	cheapest := float32(automatonCost)
	for _, set := range p.needs {
		if len(set) > automatonCost/byteCost {
			continue
		}
		if p.folded && slices.ContainsFunc(set, func(text string) bool { return strings.ContainsAny(text, "sk") }) {
			set = slices.Concat(set, nonASCIIFolds)
		}
		needles := make([]needle, len(set))
		var total float32
		for i, text := range set {
			var cost float32
			needles[i], cost = p.needleFor(text, shares)
			total += cost
		}
		if total < cheapest {
			p.needles, cheapest = needles, total
		}
	}
}

// needleFor returns the cheaper way to look for text, and its cost for each byte searched.
func (p *prefilter) needleFor(text string, shares *[256]float32) (needle, float32) {
	share := func(i int) float32 {
		if caseBit := p.caseBit(text[i]); caseBit != 0 {
			return shares[text[i]] + shares[text[i]^caseBit]
		}
		return shares[text[i]]
	}
	n, chance := needle{text: text}, float32(1)
	for i := range len(text) {
		if share(i) < share(n.first) {
			n.first, n.second = i, n.first
		} else if n.second == n.first || share(i) < share(n.second) {
			n.second = i
		}
		chance = max(chance*share(i), 1e-6)
	}
	alone, paired := byteCost+share(n.first)*stopCost, pairCost+share(n.first)*share(n.second)*stopCost
	if alone < paired && p.caseBit(text[n.first]) == 0 {
		n.second = n.first
		return n, alone + chance*lineCost
	}
	return n, paired + chance*lineCost
}

// caseBit is what to set in a byte of text before comparing it with b, a byte of a literal.
func (p *prefilter) caseBit(b byte) byte {
	if p.folded && 'a' <= b && b <= 'z' {
		return 'a' - 'A'
	}
	return 0
}

// find returns where the first literal at or after from starts, or len(chunk).
func (p *prefilter) find(chunk []byte, from int) int {
	first := len(chunk)
	for i := range p.needles {
		n := &p.needles[i]
		if n.next < from {
			n.next = p.search(n, chunk, from)
		}
		first = min(first, n.next)
	}
	return first
}

// search returns where a needle first stands at or after from, or len(chunk).
func (p *prefilter) search(n *needle, chunk []byte, from int) int {
	a, b := n.text[n.first], n.text[n.second]
	caseBit := p.caseBit(a) | p.caseBit(b)
candidates:
	for at, end := from, len(chunk)-len(n.text)+1; at < end; at++ {
		var skip int
		if n.first == n.second && caseBit == 0 {
			skip = bytes.IndexByte(chunk[at+n.first:end+n.first], a)
		} else {
			skip = indexPair(chunk[at+n.first:end+n.first], chunk[at+n.second:], a, b, caseBit)
		}
		if skip < 0 {
			break
		}
		at += skip
		for i, c := range chunk[at : at+len(n.text)] {
			if c|p.caseBit(n.text[i]) != n.text[i] {
				continue candidates
			}
		}
		return at
	}
	return len(chunk)
}

// indexPair returns the first i at which x may hold a and y may hold b, or -1. It tests
// eight places in each machine word. It is blind to the bits of ignored, and to the top bit.
func indexPair(x, y []byte, a, b, ignored byte) int {
	const ones, tops = 0x0101010101010101, 0x8080808080808080
	wantX, wantY, care := ones*uint64(a), ones*uint64(b), ones*uint64(0x7f&^ignored)
	// Where both agree the difference is zero, and taking one from it sets the top bit.
	agree := func(x, y []byte) uint64 {
		return ((binary.LittleEndian.Uint64(x)^wantX)|(binary.LittleEndian.Uint64(y)^wantY))&care - ones
	}
	size := len(x)
	for ; len(x) > 32 && len(y) > 32; x, y = x[32:], y[32:] {
		if (agree(x, y)|agree(x[8:], y[8:])|agree(x[16:], y[16:])|agree(x[24:], y[24:]))&tops != 0 {
			break
		}
	}
	for ; len(x) >= 8; x, y = x[8:], y[8:] {
		if found := agree(x, y) & tops; found != 0 {
			return size - len(x) + bits.TrailingZeros64(found)/8
		}
	}
	if len(x) == 0 {
		return -1
	}
	return size - len(x) // too few are left to fill a word
}
