package workday

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

var (
	// countryNames maps each ISO 3166 code to the country's names and other codes.
	countryNames = sync.OnceValue(func() map[string][]string { return load[map[string][]string]("index") })
	// regionsByName maps a folded name to the codes, such as DE-BY, of the regions that have it.
	regionsByName = sync.OnceValue(func() map[string][]string {
		names, codes := load[map[string][]string]("regions"), map[string][]string{}
		for _, code := range slices.Sorted(maps.Keys(names)) {
			for _, name := range names[code] {
				key := zone.Fold(name)
				codes[key] = slices.Compact(append(codes[key], code))
			}
		}
		return codes
	})
)

// codeFor finds a name, or the code itself, in a map from codes to names.
func codeFor(name string, names map[string][]string) (code string, ok bool) {
	name = zone.Fold(strings.TrimPrefix(strings.ReplaceAll(strings.ToLower(strings.TrimSpace(name)), "&", "and"), "the "))
	for _, code := range slices.Sorted(maps.Keys(names)) {
		if zone.Fold(code) == name || slices.ContainsFunc(names[code], func(n string) bool { return zone.Fold(n) == name }) {
			return code, true
		}
	}
	return "", false
}

// identify finds the country's code and the region in "Germany", "Bavaria", "DE-BY" or
// "Bavaria, Germany". The note says how a name was read, if it has other meanings.
func identify(name string) (code, region, note string, err error) {
	regions := regionsByName()[zone.Fold(name)]
	if code, ok := codeFor(name, countryNames()); ok {
		// Puerto Rico is a country and US-PR, but those are one place.
		others := slices.DeleteFunc(slices.Clone(regions), func(r string) bool { return strings.HasSuffix(r, "-"+code) })
		if len(others) > 0 {
			note = fmt.Sprintf("%q was read as the country %s. For the region of that name, give %s.", name, code, strings.Join(others, " or "))
		}
		return code, "", note, nil
	}
	if len(regions) > 1 {
		return "", "", "", fmt.Errorf("%q is ambiguous. Give %s", name, strings.Join(regions, " or "))
	}
	if len(regions) == 1 {
		code, region, _ = strings.Cut(regions[0], "-")
		return code, region, fmt.Sprintf("%q was read as %s.", name, regions[0]), nil
	}
	if region, country, found := strings.CutLast(name, ","); found {
		if code, ok := codeFor(country, countryNames()); ok {
			return code, region, "", nil
		}
	}
	if i := strings.IndexAny(name, "-_/,"); i > 0 {
		if code, ok := codeFor(name[:i], countryNames()); ok {
			return code, name[i+1:], "", nil
		}
	}
	return "", "", "", fmt.Errorf("no holidays are known for %q. Give an ISO 3166 country code such as US, GB or CN, or one with a region, such as DE-BY", name)
}

// regionOf returns the code of a place's region, or "" if the holiday data lists none for it.
func regionOf(place zone.Place) string {
	regions := loadCountry(place.Country).Regions
	for _, area := range place.Areas {
		country, _ := codeFor(area, countryNames())
		region, found := codeFor(area, regions)
		if found && country != place.Country { // the name of the whole is not that of a part
			return region
		}
	}
	return ""
}
