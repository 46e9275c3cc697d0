package parse

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/span"
)

const (
	day      = 24 * time.Hour
	hourWord = `(\d\d?|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve)`
)

// dayParts gives the hours from which and until which each part of the day runs.
var dayParts = map[string][2]time.Duration{"morning": {0, 12}, "afternoon": {12, 19}, "evening": {16, 24}, "night": {17, 24}}

// spokenRules read a time of day as it is said: half past three, 8 tonight.
var spokenRules = []rule{
	{dayPartPart | relativePart, pattern(`(?:to(night)|this (morning|afternoon|evening)|last (night))\b`), func(p *parser, m []string) error {
		p.dayPart = m[1] + m[2] + m[3]
		p.wholeDay = true
		if m[3] != "" {
			p.relative = span.Span{Days: -1}
		}
		return nil
	}},
	{dayPartPart, pattern(`(?:in the )?(morning|afternoon|evening|night)\b`), func(p *parser, m []string) error {
		p.dayPart = m[1]
		return nil
	}},
	// Digits before "to" need "minutes", since 9 to 5 is a range.
	{clockPart, pattern(`(?:a )?(?:(half|quarter|five|ten|twenty(?:[- ]five)?|\d\d?)(?: min(?:ute)?s?)? (past)|(quarter|five|ten|twenty(?:[- ]five)?|\d\d? min(?:ute)?s?) to) `), pastOrTo},
	{clockPart, pattern(`(?:a )?(?:(quarter) (after)|(quarter) (?:before|till?|of)) `), pastOrTo},
	{clockPart, pattern(hourWord + `(?: ?o'?clock)?` + meridiem), func(p *parser, m []string) error {
		return p.setHour(m[1], m[2])
	}},
	{clockPart, pattern(hourWord + `( ?o'?clock)?(?:,? |$)`), bareHour},
	{clockPart, pattern(`(?:this|same) time\b`), func(p *parser, _ []string) error {
		p.sameTime = true
		return nil
	}},
	{clockPart, pattern(`(?:cob|eob|(?:close|end) of (?:business|(?:the )?(?:business |work |working |work)day)|close of play)\b`), func(p *parser, _ []string) error {
		p.clock = 17 * time.Hour
		p.note("The working day was taken to end at 17:00.")
		return nil
	}},
	{clockPart, pattern(`(?:eod|end of (?:the )?day)\b`), func(*parser, []string) error {
		return ambiguous("17:00 for the end of the working day", "23:59:59 for the end of the date")
	}},
}

var beforeDayPart = pattern(`(?:in the |at |this |last |tomorrow |yesterday |to|[a-z]+day )?(?:morning|afternoon|evening|night)\b`)

// bareHour reads a number as an hour, if the words round it show that it is one.
func bareHour(p *parser, m []string) error {
	if m[2] == "" && p.previous != "at " && !p.has(dayPartPart) && !beforeDayPart().MatchString(p.rest) {
		return errNoMatch
	}
	return p.setHour(m[1], "")
}

// setHour takes an hour in digits or as a word, and the a or p of its am or pm, if it has one.
func (p *parser) setHour(word, half string) error {
	hour, _ := numeral(word)
	err := readClock(p, []string{"", hour, "", "", "", half})
	p.needsHalf = p.eitherHalf
	return err
}

var (
	wholeHour      = pattern(hourWord + `(?: ?o'?clock)?` + meridiem + `?(?:,? |$)`)
	noonOrMidnight = strings.NewReplacer("afternoon", "afternoon", "noon", "12pm", "midday", "12pm", "midnight", "12am")
	minutesIn      = map[string]int{"half": 30, "quarter": 15, "five": 5, "ten": 10, "twenty": 20, "twenty-five": 25, "twenty five": 25}
)

// pastOrTo reads the hour after "half past" or "ten to".
func pastOrTo(p *parser, m []string) error {
	count, _, _ := strings.Cut(m[1]+m[3], " min")
	minutes := time.Duration(minutesIn[count]+number(count)) * time.Minute
	p.rest = noonOrMidnight.Replace(p.rest)
	hour := wholeHour().FindStringSubmatch(p.rest)
	if hour == nil || minutes >= time.Hour {
		return errNoMatch
	}
	p.rest = p.rest[len(hour[0]):]
	if m[2] == "" {
		minutes = -minutes
	}
	err := p.setHour(hour[1], hour[2])
	p.clock = (p.clock + minutes + day) % day
	return err
}

// resolveHour chooses between am and pm by the part of the day, and refuses to guess without one.
func (p *parser) resolveHour() error {
	early := p.clock % (day / 2)
	if !p.has(dayPartPart) {
		if p.needsHalf {
			return ambiguous(hhmm(early), hhmm(early+day/2))
		}
		return nil
	}
	from, until := dayParts[p.dayPart][0]*time.Hour, dayParts[p.dayPart][1]*time.Hour
	if !p.has(clockPart) {
		return fmt.Errorf("the %s has no one time. Add one, such as %s", p.dayPart, hhmm(until-3*time.Hour))
	}
	candidates := []time.Duration{p.clock}
	if p.eitherHalf {
		candidates = []time.Duration{early, early + day/2}
	}
	for _, clock := range candidates {
		if from <= clock && clock < until {
			p.clock = clock
			return nil
		}
	}
	switch {
	case until == day && candidates[0]%day == 0:
		p.clock = day // the midnight that ends the evening
		return nil
	case p.dayPart == "night" && candidates[0] < 7*time.Hour:
		return errors.New("this hour of the night could fall on either date; name the date after midnight, as in tomorrow " + hhmm(candidates[0]))
	}
	return fmt.Errorf("%s is not in the %s", hhmm(p.clock), p.dayPart)
}

func hhmm(clock time.Duration) string { return time.Time{}.Add(clock).Format("15:04") }
