package parse

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

const meridiem = `(?: ?([ap])\.?m\b\.?)`

// clockRules read a time of day in digits. The first four capture the groups that readClock takes.
var clockRules = []rule{
	{clockPart, pattern(`[t_]?(\d\d?):(\d\d?)(?::(\d\d?)(?:[.,](\d+))?)?` + meridiem + `?`), readClock},
	{clockPart, pattern(`(\d\d?)(?:\.(\d\d))?()()` + meridiem), readClock},
	{clockPart, pattern(`t(\d\d)(?:(\d\d)(?:(\d\d)(?:[.,](\d+))?)?)?()`), readClock},
	{clockPart, pattern(`(\d\d?)h(\d\d)()()()`), readClock},
	{clockPart, pattern(`(?:(上午|早上|午前|오전)|(下午|晚上|午後|오후))? ?(\d\d?)(?:[点點时時시] ?(?:(\d\d?)[分분]? ?(?:(\d\d?)[秒초])?|(半))?|:(\d\d)(?::(\d\d))?)`), eastAsianClock},
	{clockPart, pattern(`(?:12 )?(?:(noon|midday)|midnight)\b`), func(p *parser, m []string) error {
		if m[1] != "" {
			p.clock = 12 * time.Hour
		}
		p.midnight = m[1] == ""
		return nil
	}},
}

// readClock takes the groups hour, minute, second, fraction of a second, and the a or p of am or pm.
func readClock(p *parser, m []string) error {
	hour, minute, second := number(m[1]), number(m[2]), number(m[3])
	if m[5] != "" {
		// 15:00 pm and 0:30 am say the same thing twice, but 15:00 am says two things.
		if hour > 23 || m[5] == "a" && hour > 12 || m[5] == "p" && hour == 0 {
			return fmt.Errorf("%d is not an hour of the 12-hour clock; leave out am or pm", hour)
		}
		hour %= 12
		if m[5] == "p" {
			hour += 12
		}
	}
	p.eitherHalf = m[5] == "" && 1 <= hour && hour <= 12
	p.precise = m[3] != "" || strings.HasPrefix(m[0], "t") || strings.HasPrefix(p.rest, " ")
	p.clock = time.Duration(hour*3600+minute*60+second)*time.Second + nanoseconds(m[4])
	switch {
	case second == 60 && minute == 59:
		return errors.New("leap seconds are not counted; use :59")
	case p.clock > 24*time.Hour || minute > 59 || second > 59:
		return errors.New("hours run to 23, and minutes and seconds to 59")
	}
	return nil
}

// eastAsianClock reads 下午3点半, 15時30分 or 오후 3시.
func eastAsianClock(p *parser, m []string) error {
	hour, minute, half := m[3], m[4]+m[7], ""
	if m[6] != "" {
		minute = "30"
	}
	switch {
	case hour == "12" && m[1]+m[2] != "" && m[2] != "下午" && m[2] != "오후":
		return errors.New("this 12 o'clock could be noon or midnight; use the 24-hour clock")
	case m[2] == "晚上" && number(hour) < 5:
		return errors.New("this hour of the night could fall on either date; use the 24-hour clock")
	case m[2] != "" && number(hour) < 12:
		half = "p"
	}
	return readClock(p, []string{"", hour, minute, m[5] + m[8], "", half})
}

// zoneRules read an offset or the name of a zone. They come last, since any word could be a place.
var zoneRules = []rule{
	{offsetPart, pattern(`(?:utc|gmt)? ?[-+]\d\d?(?::?\d\d(?::\d\d)?)?|z\b`), func(p *parser, m []string) error {
		offset, ok := zone.ParseOffset(m[0])
		switch {
		case !ok:
			return errNoMatch
		case !p.has(clockPart): // it stands before the time, where "+2" alone would be unclear
			if len(m[0]) < len("+0900") || !strings.HasPrefix(p.rest, " ") {
				return errNoMatch
			}
		case m[0][0] == '-' && p.endsRange(m[0], -offset):
			return errors.New("it looks like a range of times; give one, or write an offset as UTC-05:00")
		}
		p.offset = offset
		return nil
	}},
	// Mail, JavaScript and Go add the zone's name after its offset, and Go a monotonic reading.
	{0, pattern(`\([^()]*\)$|(?:[a-z]{2,4}t|utc|msk|wib|[-+]\d{2,4})(?: m=[-+][\d.]+)?$`), func(p *parser, _ []string) error {
		if !p.has(offsetPart) {
			return errNoMatch
		}
		return nil
	}},
	{zonePart, pattern(`\[!?([^\]]+)\]|\(([^()]+)\)`), func(p *parser, m []string) error {
		return p.setZone(m[1]+m[2], true)
	}},
	{zonePart, pattern(`(in )?(\pL.*)`), leadingZone},
}

// maxZoneWords fits "Salt Lake City, Utah, United States time".
const maxZoneWords = 7

// leadingZone reads the longest run of words that names a zone.
func leadingZone(p *parser, m []string) error {
	words := strings.Split(m[2], " ")
	for n := min(len(words), maxZoneWords); n > 0; n-- {
		name := strings.TrimSuffix(strings.Join(words[:n], " "), ",")
		p.rest = strings.Join(words[n:], " ")
		// These are also the codes of places: "London on Friday" is not in Ontario.
		isPreposition := p.rest != "" && slices.Contains([]string{"on", "in", "at"}, words[n-1])
		if isPreposition && !strings.Contains(name, ",") {
			continue
		}
		err := p.setZone(name, n > 1 || m[1] != "")
		if err == nil && isPreposition {
			return fmt.Errorf("the %q could be part of the place's name. Put the place last", words[n-1])
		}
		if !errors.Is(err, errNoMatch) {
			return err
		}
	}
	return errNoMatch
}

// setZone takes the name of a zone. A small town counts only if the text marks it as a place.
func (p *parser) setZone(name string, marked bool) error {
	// Here two letters are more likely a stray word than a country's code.
	if len(name) == 2 && !slices.Contains([]string{"et", "ct", "mt", "pt", "ut", "uk"}, name) {
		return errNoMatch
	}
	zones, err := zone.Lookup(name)
	if err != nil && (!strings.Contains(name, "/") || strings.Contains(name, " ")) {
		return errNoMatch
	}
	// Many words are the name of some small town.
	if err == nil && !marked && zones[0].Population > 0 && zones[0].Population < 100_000 {
		return errNoMatch
	}
	// The zone given beside the text settles what its CST or IST means.
	for _, z := range zones {
		if len(zones) > 1 && len(name) == 3 && z.Region().String() == p.zone.String() {
			p.zone = z
			return nil
		}
	}
	p.zone, err = zone.Resolve(name)
	return err
}

// endsRange tells the -17:00 of "9:00-17:00" from the offset in "15:00-05:00".
func (p *parser) endsRange(text string, end time.Duration) bool {
	if len(text) < 3 || text[2] == ':' || end > 12*time.Hour { // no offset is written so
		return true
	}
	return !p.precise && p.clock < end && (end >= 9*time.Hour || !p.has(datePart))
}
