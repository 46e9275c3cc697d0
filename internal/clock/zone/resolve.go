package zone

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// maxName bounds the work of looking for a name and its near misses.
const maxName = 100

// A Zone is a set of clock rules, with a record of how a name came to mean it.
// [Resolve], [Lookup], [Local] and [Fixed] return one. It is a value that may be copied freely.
type Zone struct {
	*time.Location
	Label      string // what the name matched, unless it was the zone's own
	Population int    // of that place, if it is one

	note   string         // says which of the name's meanings was chosen
	region *time.Location // for an abbreviation, a place that uses it
	place  *Place         // if the name was that of a place
}

// Note says what a reader of t, a time in z, should know about the choice of zone.
func (z Zone) Note(t time.Time) string {
	t = t.In(z.Location)
	// Elsewhere these are winter's abbreviations, but to IANA they are zones.
	if t.IsDST() && slices.Contains([]string{"CET", "EET", "MET", "WET"}, z.String()) {
		return fmt.Sprintf("%s follows summer time, so it is UTC%s here. For winter's offset, give that offset.", z, FormatOffset(Offset(t)))
	}
	if offset := Offset(t.In(z.Region())); offset != Offset(t) {
		return fmt.Sprintf("%s is always UTC%s, but at this time %s is at UTC%s. For its clocks, name that zone.",
			z, FormatOffset(Offset(t)), z.region, FormatOffset(offset))
	}
	return z.note
}

// Region returns z's rules or, for an abbreviation, those of a place that uses it.
func (z Zone) Region() *time.Location { return cmp.Or(z.region, z.Location) }

// Resolve returns the one zone that a name means. If it could mean several and
// none clearly outweighs the rest, the error lists them.
func Resolve(name string) (Zone, error) {
	zones, err := Lookup(name)
	if err != nil {
		return Zone{}, err
	}
	best := zones[0]
	// A town need not be mentioned beside a city twenty times its size.
	others := slices.DeleteFunc(distinct(zones)[1:], func(z Zone) bool { return z.Population < best.Population/20 })
	if len(others) == 0 {
		return best, nil
	}
	if best.Population <= 2*others[0].Population {
		return Zone{}, fmt.Errorf("%q is ambiguous. Name one of these zones: %s", name, list(distinct(zones), 30))
	}
	best.note += fmt.Sprintf(" It could also mean %s.", list(others, 2))
	return best, nil
}

// Lookup returns every zone that a name could mean, the likeliest first. The
// name is an IANA name in any case, an offset, an abbreviation, a Windows name,
// or a country, state or city.
func Lookup(name string) ([]Zone, error) {
	if len(name) > maxName {
		return nil, fmt.Errorf("a zone name is at most %d bytes, and this one has %d", maxName, len(name))
	}
	name = strings.Trim(norm.NFKC.String(name), " \t\r\n\"'\ufeff\u200b")
	if loc := iana(strings.ReplaceAll(name, " ", "_")); loc != nil {
		z := Zone{Location: loc}
		if meanings := byAbbreviation(name); len(meanings) == 1 { // EST and MST are both
			z.Label, z.region = meanings[0].Label, meanings[0].region
		}
		if offset := Offset(time.Time{}.In(loc)); offset != 0 && strings.HasPrefix(z.String(), "Etc/GMT") {
			z.note = fmt.Sprintf("%s is UTC%s: the sign in such names is reversed.", z, FormatOffset(offset))
		}
		return []Zone{z}, nil
	}
	if offset, ok := ParseOffset(name); ok {
		return []Zone{Fixed(offset)}, nil
	}
	for _, find := range []func(string) []Zone{byWindowsName, byAbbreviation, byPlace} {
		if zones := find(name); len(zones) > 0 {
			return zones, nil
		}
	}
	return nil, fmt.Errorf("'No time zone found with key %s'. %s", name, suggest(name))
}

// Search is Lookup for someone who wants today's names: Portugal gives that
// country's three zones, not the old IANA name that it also is.
func Search(name string) ([]Zone, error) {
	zones, err := Lookup(name)
	if err == nil && strings.EqualFold(zones[0].String(), strings.TrimSpace(name)) && zones[0].Label == "" {
		if inPlace := byPlace(name); len(inPlace) > 0 {
			return inPlace, nil
		}
	}
	return zones, err
}

// WithOffset returns the zones that are at an offset at t, the most populous first.
func WithOffset(offset time.Duration, t time.Time) (zones []Zone) {
	for _, name := range embedded("zones.txt") {
		if loc := iana(name); Offset(t.In(loc)) == offset {
			zones = append(zones, Zone{Location: loc})
		}
	}
	return zones
}

// Fixed returns the zone that is always at an offset from UTC.
func Fixed(offset time.Duration) Zone {
	if offset == 0 {
		return Zone{Location: time.UTC}
	}
	return Zone{Location: time.FixedZone("UTC"+FormatOffset(offset), int(offset.Seconds()))}
}

var offsetPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?i:utc|gmt)? ?([-+−–]) ?(\d\d?)(?::?([0-5]\d)(?::([0-5]\d))?)?$`)
})

// ParseOffset reads +05:30, -0800, UTC+8 or Z. East of Greenwich is positive.
func ParseOffset(text string) (offset time.Duration, ok bool) {
	m := offsetPattern().FindStringSubmatch(text)
	if m == nil {
		return 0, strings.EqualFold(text, "z")
	}
	for i, unit := range []time.Duration{time.Hour, time.Minute, time.Second} {
		n, _ := strconv.Atoi(m[2+i]) // an absent part is zero
		offset += time.Duration(n) * unit
	}
	if m[1] != "+" {
		offset = -offset
	}
	return offset, offset.Abs() <= 18*time.Hour
}

// Fold reduces a name to the letters and digits that identify it, so that
// "St. John's" and "saint johns", or "São Paulo" and "sao_paulo", are equal.
func Fold(name string) string {
	plain := strings.Map(func(r rune) rune {
		switch {
		case unicode.IsLetter(r) || unicode.IsDigit(r):
			return unicode.ToLower(r)
		case unicode.IsMark(r):
			return -1
		}
		return ' '
	}, norm.NFKD.String(name))
	words := strings.Fields(plain)
	if len(words) > 1 && words[0] == "st" {
		words[0] = "saint"
	}
	return strings.Join(words, "")
}

// distinct keeps the first of each group of zones whose clocks agree over the coming year.
func distinct(zones []Zone) []Zone {
	var kept []Zone
	seen := map[[12]time.Duration]bool{}
	now := time.Now()
	for _, z := range zones {
		var offsets [12]time.Duration
		for month := range offsets {
			offsets[month] = Offset(now.AddDate(0, month, 0).In(z.Location))
		}
		if !seen[offsets] {
			seen[offsets] = true
			kept = append(kept, z)
		}
	}
	return kept
}

// list names up to limit zones as the caller could give them.
func list(zones []Zone, limit int) string {
	var items []string
	for _, z := range zones[:min(limit, len(zones))] {
		items = append(items, fmt.Sprintf("%s (%s)", z.Region(), z.Label))
	}
	return strings.Join(items, "; ")
}
