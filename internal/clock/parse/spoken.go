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

// spokenPieces read a time of day as it is said: half past three, 8 tonight.
var spokenPieces = []piece{
	{dayPartPart | relativePart, pattern(`(?:to(night)|this (morning|afternoon|evening)|last (night))\b`), func(r *reader, m []string) error {
		r.dayPart, r.wholeDay = m[1]+m[2]+m[3], true
		if m[3] != "" {
			r.relative = span.Span{Days: -1}
		}
		return nil
	}},
	{dayPartPart, pattern(`(?:in the )?(morning|afternoon|evening|night)\b`), func(r *reader, m []string) error {
		r.dayPart = m[1]
		return nil
	}},
	// Digits before "to" need "minutes", since 9 to 5 is a range.
	{clockPart, pattern(`(?:a )?(?:(half|quarter|five|ten|twenty(?:[- ]five)?|\d\d?)(?: min(?:ute)?s?)? (past)|(quarter|five|ten|twenty(?:[- ]five)?|\d\d? min(?:ute)?s?) to) `), pastOrTo},
	{clockPart, pattern(`(?:a )?(?:(quarter) (after)|(quarter) (?:before|till?|of)) `), pastOrTo},
	{clockPart, pattern(hourWord + `(?: ?o'?clock)?` + meridiem), func(r *reader, m []string) error {
		return r.setHour(m[1], m[2])
	}},
	{clockPart, pattern(hourWord + `( ?o'?clock)?(?:,? |$)`), bareHour},
	{clockPart, pattern(`(?:this|same) time\b`), func(r *reader, _ []string) error {
		r.sameTime = true
		return nil
	}},
	{clockPart, pattern(`(?:cob|eob|(?:close|end) of (?:business|(?:the )?(?:business |work |working |work)day)|close of play)\b`), func(r *reader, _ []string) error {
		r.clock = 17 * time.Hour
		r.note("The working day was taken to end at 17:00.")
		return nil
	}},
	{clockPart, pattern(`(?:eod|end of (?:the )?day)\b`), func(*reader, []string) error {
		return ambiguous("17:00 for the end of the working day", "23:59:59 for the end of the date")
	}},
}

var beforeDayPart = pattern(`(?:in the |at |this |last |tomorrow |yesterday |to|[a-z]+day )?(?:morning|afternoon|evening|night)\b`)

// bareHour reads a number as an hour, if the words round it show that it is one.
func bareHour(r *reader, m []string) error {
	if m[2] == "" && r.previous != "at " && !r.has(dayPartPart) && !beforeDayPart().MatchString(r.rest) {
		return errNoMatch
	}
	return r.setHour(m[1], "")
}

// setHour takes an hour in digits or as a word, and the a or p of its am or pm, if it has one.
func (r *reader) setHour(word, half string) error {
	hour, _ := numeral(word)
	err := clock(r, []string{"", hour, "", "", "", half})
	r.needsHalf = r.eitherHalf
	return err
}

var (
	wholeHour      = pattern(hourWord + `(?: ?o'?clock)?` + meridiem + `?(?:,? |$)`)
	noonOrMidnight = strings.NewReplacer("afternoon", "afternoon", "noon", "12pm", "midday", "12pm", "midnight", "12am")
	minutesIn      = map[string]int{"half": 30, "quarter": 15, "five": 5, "ten": 10, "twenty": 20, "twenty-five": 25, "twenty five": 25}
)

// pastOrTo reads the hour after "half past" or "ten to".
func pastOrTo(r *reader, m []string) error {
	count, _, _ := strings.Cut(m[1]+m[3], " min")
	minutes := time.Duration(minutesIn[count]+number(count)) * time.Minute
	r.rest = noonOrMidnight.Replace(r.rest)
	hour := wholeHour().FindStringSubmatch(r.rest)
	if hour == nil || minutes >= time.Hour {
		return errNoMatch
	}
	r.rest = r.rest[len(hour[0]):]
	if m[2] == "" {
		minutes = -minutes
	}
	err := r.setHour(hour[1], hour[2])
	r.clock = (r.clock + minutes + day) % day
	return err
}

// settleClock chooses between morning and afternoon by the part of the day, and refuses to guess without one.
func (r *reader) settleClock() error {
	early := r.clock % (day / 2)
	if !r.has(dayPartPart) {
		if r.needsHalf {
			return ambiguous(hhmm(early), hhmm(early+day/2))
		}
		return nil
	}
	from, until := dayParts[r.dayPart][0]*time.Hour, dayParts[r.dayPart][1]*time.Hour
	if !r.has(clockPart) {
		return fmt.Errorf("the %s has no one time. Add one, such as %s", r.dayPart, hhmm(until-3*time.Hour))
	}
	candidates := []time.Duration{r.clock}
	if r.eitherHalf {
		candidates = []time.Duration{early, early + day/2}
	}
	for _, clock := range candidates {
		if from <= clock && clock < until {
			r.clock = clock
			return nil
		}
	}
	switch {
	case until == day && candidates[0]%day == 0:
		r.clock = day // the midnight that ends the evening
		return nil
	case r.dayPart == "night" && candidates[0] < 7*time.Hour:
		return errors.New("this hour of the night could fall on either date; name the date after midnight, as in tomorrow " + hhmm(candidates[0]))
	}
	return fmt.Errorf("%s is not in the %s", hhmm(r.clock), r.dayPart)
}

func hhmm(clock time.Duration) string { return time.Time{}.Add(clock).Format("15:04") }
