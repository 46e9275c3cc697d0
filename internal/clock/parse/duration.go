package parse

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"

	"github.com/mcptrio/mcptrio/internal/clock/span"
)

// units maps each unit's spellings, without a plural s, to its length.
var units = map[string]span.Span{
	"year yr y":      {Months: 12},
	"quarter":        {Months: 3},
	"month mo":       {Months: 1},
	"fortnight":      {Days: 14},
	"week wk w":      {Days: 7},
	"day d":          {Days: 1},
	"hour hr h":      {Exact: time.Hour},
	"minute min m":   {Exact: time.Minute},
	"second sec s":   {Exact: time.Second},
	"millisecond ms": {Exact: time.Millisecond},
}

var numberWords = []string{
	"zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve",
	"thirteen", "fourteen", "fifteen", "sixteen", "seventeen", "eighteen", "nineteen", "twenty",
}

var (
	isoDuration = pattern(`p(?:(\d+)y)?(?:(\d+)m)?(?:(\d+)w)?(?:(\d+(?:\.\d+)?)d)?(?:t(?:(\d+(?:\.\d+)?)h)?(?:(\d+(?:\.\d+)?)m)?(?:(\d+(?:[.,]\d+)?)s)?)?$`)
	amount      = pattern(`(\d+(?:\.\d+)?|[a-z]+ ) ?([a-z]+)(?:,? and |, | )?`)
	halfAmount  = pattern(`half an? ([a-z]+) ?|(\d+|[a-z]+) (?:and a half ([a-z]+)|([a-z]+) and a half) ?`)
	// An m is minutes, but not plainly so as a capital, straight after years, or before days or weeks.
	unclearM = pattern(`[^PpH]*\d ?M(?:$|[^A-Za-z])|(?i:[^p]*\d ?(?:y(?:ea)?r?s?[ ,]*\d+ ?m(?:$|[^a-z])|m[ ,]*\d+ ?[dw]))`)
)

// pattern compiles, on first use, an expression that matches at the start of a text.
func pattern(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(?:` + expr + `)`) })
}

// Duration reads ISO 8601 (P1M2D), short units (-1h30m) or words (3 weeks ago).
// A sign applies to the whole.
func Duration(text string) (span.Span, error) {
	rest, err := normalize(text)
	if err != nil {
		return span.Span{}, err
	}
	rest, minus := strings.CutPrefix(rest, "-")
	rest, ago := strings.CutSuffix(rest, " ago")
	if !minus {
		rest = strings.TrimPrefix(strings.TrimPrefix(rest, "+"), "in ")
	}
	total, rest, err := readDuration(strings.TrimSpace(rest))
	switch {
	case err != nil:
		return span.Span{}, fmt.Errorf("cannot read the duration %q: %w", text, err)
	case strings.Contains(rest, "business") || strings.Contains(rest, "work") || strings.Contains(rest, "weekday"):
		return span.Span{}, fmt.Errorf("%q is not a duration: give the number as business_days", text)
	case rest != "" || minus && ago || !strings.ContainsFunc(text, unicode.IsLetter):
		return span.Span{}, fmt.Errorf("cannot read the duration %q: write it like P1M2D, PT90M, -1h30m or 3 weeks", text)
	case minus || ago:
		return total.Negate(), nil
	}
	return total, nil
}

// readDuration reads as much of text as is an unsigned duration.
func readDuration(text string) (total span.Span, rest string, err error) {
	if m := isoDuration().FindStringSubmatch(text); m != nil && text != "p" && !strings.HasSuffix(text, "t") {
		for i, name := range []string{"y", "mo", "w", "d", "h", "m", "s"} {
			if m[i+1] != "" && err == nil {
				unit, _ := unitNamed(name)
				total, err = addUnits(total, strings.Replace(m[i+1], ",", ".", 1), unit)
			}
		}
		return total, "", err
	}
	for err == nil {
		spelled := decimalHalf(text)
		m := amount().FindStringSubmatch(spelled)
		if m == nil {
			break
		}
		count, isNumber := numeral(strings.TrimSpace(m[1]))
		unit, isUnit := unitNamed(m[2])
		if !isNumber || !isUnit {
			break
		}
		total, err = addUnits(total, count, unit)
		text = spelled[len(m[0]):]
	}
	return total, text, err
}

// decimalHalf rewrites a leading "half an hour" or "two and a half days" with 0.5 or 2.5.
func decimalHalf(text string) string {
	m := halfAmount().FindStringSubmatch(text)
	if m == nil {
		return text
	}
	whole, _ := numeral(cmp.Or(m[2], "0"))
	return whole + ".5 " + m[1] + m[3] + m[4] + " " + text[len(m[0]):]
}

// numeral gives the digits for a number in digits or in a word.
func numeral(word string) (digits string, ok bool) {
	if word == "a" || word == "an" {
		return "1", true
	}
	if n := slices.Index(numberWords, word); n >= 0 {
		return strconv.Itoa(n), true
	}
	return word, word[0] <= '9'
}

func unitNamed(word string) (span.Span, bool) {
	for names, unit := range units {
		for name := range strings.FieldsSeq(names) {
			if word == name || len(name) > 1 && word == name+"s" {
				return unit, true
			}
		}
	}
	return span.Span{}, false
}

// addUnits adds count of unit. A fraction of a day is that share of 24 hours.
func addUnits(total span.Span, count string, unit span.Span) (span.Span, error) {
	n, _ := strconv.ParseFloat(count, 64) // digits, and too few of them to overflow
	months := n * float64(unit.Months)
	days, partOfDay := math.Modf(n * float64(unit.Days))
	whole, fraction := math.Modf(n)
	switch {
	case float64(total.Months)+months > 12*10_000 || float64(total.Days)+days > 366*10_000:
		return total, errors.New("it is longer than 10,000 years")
	case total.Exact.Hours()+n*unit.Exact.Hours()+24*partOfDay > maxHours:
		return total, fmt.Errorf("it is longer than %d hours; give it in days or years", maxHours)
	case months != math.Trunc(months):
		return total, errors.New("months differ in length, so a part of one has no meaning; give it in days")
	}
	total.Months += int(months)
	total.Days += int(days)
	total.Exact += time.Duration(whole)*unit.Exact + time.Duration(math.Round(fraction*float64(unit.Exact))) +
		time.Duration(math.Round(partOfDay*24*60*60*1000))*time.Millisecond
	return total, nil
}

// maxHours keeps the exact part of a duration within a time.Duration.
const maxHours = 2_500_000
