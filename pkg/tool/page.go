package tool

import "strings"

// A Page collects the items of a long answer, such as the lines of a listing, for as long as they fit one reply.
// A tool offers it every item from the first, and stops when [Page.Add] says so. Items are never split.
//
// The zero value starts at the first item and fits the default reply. [Call.Page] returns one that fits a call's.
type Page struct {
	// Offset is how many items to pass over, because earlier pages have shown them.
	Offset int
	// Budget is the most bytes of text on the page. The first item is taken whatever its size, so that paging always advances.
	Budget int
	// Limit, if not 0, is the most items on the page.
	Limit int

	text strings.Builder
	seen int
	full bool
}

// budgetFor keeps a part of a reply for its notes.
func budgetFor(maxOutput int) int { return maxOutput - min(600, maxOutput/2) }

// Page returns a page that starts after offset items and fits the call's [Call.Budget].
func (c *Call) Page(offset int) *Page { return &Page{Offset: offset, Budget: c.Budget()} }

// Add offers the next item, which is the parts joined, and reports whether the page wants more.
// An item that it refuses is the first of the next page.
func (p *Page) Add(parts ...string) bool {
	if p.seen < p.Offset {
		p.seen++
		return true
	}
	size := 0
	for _, part := range parts {
		size += len(part)
	}
	if p.Len() > 0 {
		p.full = p.full || size > p.Room() || p.Len() == p.Limit
		if p.full {
			return false
		}
		p.text.WriteByte('\n')
	}
	for _, part := range parts {
		p.text.WriteString(part)
	}
	p.seen++
	return true
}

// Room returns the size of the largest item that still fits.
func (p *Page) Room() int {
	budget := p.Budget
	if budget == 0 {
		budget = budgetFor(DefaultMaxOutput)
	}
	if p.Len() == 0 {
		return budget
	}
	return budget - p.text.Len() - len("\n")
}

// Len returns how many items are on the page.
func (p *Page) Len() int { return max(p.seen-p.Offset, 0) }

// Next returns the offset of the next page, and whether there is one.
// Where there is none, the offset is the number of all the items.
func (p *Page) Next() (offset int, more bool) { return p.seen, p.full }

// Text returns the items on the page, with a newline between them.
func (p *Page) Text() string { return p.text.String() }

// Result returns the page as the answer of a tool whose argument for [Page.Offset] is called offset.
// A note tells the model how to go on, or that it has asked for a page past the end.
func (p *Page) Result() Result {
	result := Result{Text: p.Text()}
	switch {
	case p.full:
		result.Notef("More follow: repeat with offset=%d.", p.seen)
	case p.seen > 0 && p.Len() == 0:
		result.Notef("offset=%d is past the end: there are %d results.", p.Offset, p.seen)
	}
	return result
}
