package zone

import (
	"path"
	"slices"
	"strings"
)

// A Place says where a zone is. It is empty for one that belongs to no country, such as UTC.
type Place struct {
	Name    string   // Munich
	Country string   // its ISO 3166 code
	Areas   []string // names that may tell its region, the likeliest first: Bavaria, Munich
}

// Place returns the place that z's name meant. An IANA name or an abbreviation
// stands for the city that its zone is named after.
func (z Zone) Place() Place {
	if z.place != nil {
		return *z.place
	}
	id := z.Region().String()
	area, _, _ := strings.Cut(id, "/") // US/Eastern names only its country
	for _, name := range []string{path.Base(id), area} {
		var similar *Place
		for _, p := range placesNamed(name) {
			if p.zone == id {
				return *p.describe(name)
			}
			// An older name such as Asia/Calcutta differs from the table's, but has the same clocks.
			// A small town may only share the name: US/Central is not Central, Louisiana.
			if similar == nil && p.population > 100_000 && len(distinct([]Zone{{Location: z.Region()}, {Location: iana(p.zone)}})) == 1 {
				similar = p.describe(name)
			}
		}
		if similar != nil {
			return *similar
		}
	}
	return Place{}
}

// describe returns the Place for a line of the table of places that was found under a name.
func (p placeRow) describe(name string) *Place {
	label, _, _ := strings.Cut(p.label, ":") // what follows describes one of a country's zones
	names := strings.Split(label, ", ")
	areas := slices.Clone(names[:len(names)-1])
	slices.Reverse(areas)
	country, _, _ := strings.Cut(p.codes, " ")
	return &Place{Name: names[0], Country: country, Areas: append(areas, name)}
}
