package zone

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/agnivade/levenshtein"
)

// PlacesFile names the part of the table of places that holds a folded name. The
// parts go by first letter, so that finding one city does not unpack them all.
func PlacesFile(key string) string {
	if key == "" || key[0] < 'a' || key[0] > 'z' {
		return "places/other.tsv"
	}
	return "places/" + key[:1] + ".tsv"
}

// placesNamed returns the rows for the places of that name.
func placesNamed(name string) []placeRow { return findRows(PlacesFile(Fold(name)), name) }

// findRows returns the rows for a name. The file is sorted lines of tab-separated fields, the first a folded name.
func findRows(file, name string) (rows []placeRow) {
	lines, key := embedded(file), Fold(name)
	from, _ := slices.BinarySearch(lines, key+"\t")
	to, _ := slices.BinarySearch(lines, key+"\n") // the byte after tab
	for _, line := range lines[from:to] {
		rows = append(rows, parsePlace(line))
	}
	return rows
}

// A placeRow is a line of the table of places or of the table of Windows names.
type placeRow struct {
	key, zone  string
	label      string // Portland, Maine, United States
	codes      string // other ways to write its state and country: US usa ME
	population int
}

func parsePlace(line string) placeRow {
	fields := strings.Split(line, "\t")
	population, _ := strconv.Atoi(fields[4])
	return placeRow{fields[0], fields[1], fields[2], fields[3], population}
}

func (p placeRow) asZone(name string) Zone {
	return Zone{
		Location: iana(p.zone), Label: p.label, Population: p.population,
		note: fmt.Sprintf("%q was read as %s (%s).", name, p.zone, p.label),
	}
}

// within reports whether each of areas names the place's state or country.
func (p placeRow) within(areas []string) bool {
	own := slices.Concat(strings.Split(p.label, ",")[1:], strings.Fields(p.codes))
	for _, area := range areas {
		if !slices.ContainsFunc(own, func(name string) bool { return Fold(name) == Fold(area) }) {
			return false
		}
	}
	return true
}

func byWindowsName(name string) []Zone {
	if rows := findRows("windows.tsv", name); len(rows) > 0 {
		return []Zone{rows[0].asZone(name)}
	}
	return nil
}

// byPlace finds "Portland", "Portland, Maine", "Portland ME" or "Portland time".
func byPlace(name string) []Zone {
	text := strings.TrimSuffix(strings.TrimSuffix(strings.ToLower(name), " time"), "时间")
	if strings.ContainsAny(text, "/+0123456789") { // a mistyped IANA name or offset
		return nil
	}
	spellings := [][]string{{text}, strings.Split(text, ",")}
	for i := len(text) - 1; i > 0; i-- {
		if text[i] == ' ' {
			spellings = append(spellings, []string{text[:i], text[i:]})
		}
	}
	for _, parts := range spellings {
		var zones []Zone
		for _, p := range placesNamed(parts[0]) {
			if p.within(parts[1:]) {
				z := p.asZone(name)
				z.place = p.describe(parts[0])
				zones = append(zones, z)
			}
		}
		if len(zones) > 0 {
			return zones
		}
	}
	return nil
}

// suggest says what to try in place of a name that means nothing.
func suggest(name string) string {
	const advice = "Give an IANA name such as Europe/London, a city, or an offset such as +05:30."
	if strings.ContainsAny(name, "0123456789") {
		return advice
	}
	key, city := Fold(name), Fold(name[strings.LastIndex(name, "/")+1:])
	best, fewest := advice, min(len(city)/3, 3)+1 // the best answer so far, and how many edits away it is
	consider := func(typed, candidate, answer string) {
		if max(len(typed)-len(candidate), len(candidate)-len(typed)) >= fewest {
			return
		}
		if edits := levenshtein.ComputeDistance(typed, candidate); edits < fewest {
			best, fewest = "Did you mean "+answer+"?", edits
		}
	}
	for _, zone := range Names() {
		consider(key, Fold(zone), zone)
		consider(city, Fold(zone[strings.LastIndex(zone, "/")+1:]), zone)
	}
	// These are the names worth suggesting, the most populous first.
	for _, line := range slices.Concat(embedded("known.tsv"), embedded("windows.tsv")) {
		p := parsePlace(line)
		consider(city, p.key, p.zone+" ("+p.label+")")
	}
	return best
}
