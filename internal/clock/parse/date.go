package parse

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
)

const ordinal = `(?:st|nd|rd|th)?`

// dateRules read a date that is written out, in digits or with the name of its month.
var dateRules = []rule{
	{datePart | yearPart, pattern(`(\d{4})[-/.](\d\d?)[-/.](\d\d?)`), yearMonthDay},
	{datePart | yearPart | clockPart | relativePart | weekdayPart, pattern(`(@-?\d{1,12}|\d{9,19})(?:\.(\d{1,9}))?$`), unixTime},
	{datePart | yearPart, pattern(`(\d{4})(\d\d)(\d\d)(?:[-_ ]?(\d{6}))?`), basicDate},
	{datePart | yearPart, pattern(`(\d{4})-?w(\d\d)(?:-?([1-7]))?`), weekDate},
	{datePart | yearPart, pattern(`(\d{4})-(\d{3})`), dayOfYear},
	{datePart, pattern(`(?:(\d{4}) ?[年년] ?)?(\d\d?) ?[月월] ?(\d\d?) ?[日号일]`), yearMonthDay},
	{datePart | yearPart, pattern(`(\d\d?)[-/.](\d\d?)[-/.](\d+)`), numericDate},
	// 5th of March, 05-Mar-2027, and the 05/Mar/2027: of web server logs.
	{datePart, pattern(`(\d\d?)` + ordinal + `(?: of |\. |[-/ ])?([a-z]{3,})\.?(?:[-/]?(\d{4}):?)?`), func(p *parser, m []string) error {
		return yearMonthDay(p, []string{m[0], m[3], m[2], m[1]})
	}},
	{datePart | yearPart, pattern(`(\d{4})[-/ ]([a-z]{3,})[-/ ](\d\d?)`), yearMonthDay},
	{datePart, pattern(`()([a-z]{3,})\.? (?:the )?(\d\d?)` + ordinal + `(?:[ ,]|$)`), yearMonthDay},
	{datePart, pattern(`\d{4}[-/]\d\d?$|([a-z]{3,}),? \d{4}`), func(_ *parser, m []string) error {
		if m[1] != "" && monthNamed(m[1]) == 0 {
			return errNoMatch
		}
		return errors.New("it names a month but no day")
	}},
	{yearPart, pattern(`([1-9]\d{3})(?:[ ,]|$)`), func(p *parser, m []string) error { // 0900 is no year
		if !p.has(datePart) {
			return errNoMatch
		}
		p.year = number(m[1])
		return nil
	}},
}

// number reads digits that a pattern has matched. None at all is zero.
func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

// yearMonthDay takes the groups year, which may be empty, month, in digits or by name, and day.
func yearMonthDay(p *parser, m []string) error {
	month, err := strconv.Atoi(m[2])
	if err != nil {
		month = int(monthNamed(m[2]))
		if month == 0 {
			return errNoMatch
		}
	}
	p.setDate(m[1], month, number(m[3]))
	return nil
}

func (p *parser) setDate(year string, month, day int) {
	p.month, p.day = month, day
	if year != "" {
		p.year = number(year)
		p.seen |= yearPart
	}
}

// basicDate reads 20270305, and the 20270305_150000 of file names.
func basicDate(p *parser, m []string) error {
	if m[4] != "" {
		p.rest = "t" + m[4] + p.rest
	}
	return yearMonthDay(p, m)
}

// monthNamed takes three or more letters of an English name.
func monthNamed(word string) time.Month {
	for month := time.January; month <= time.December; month++ {
		if strings.HasPrefix(strings.ToLower(month.String()), word) {
			return month
		}
	}
	return 0
}

// numericDate reads a date with the year last, if only one order makes sense.
func numericDate(p *parser, m []string) error {
	first, second := number(m[1]), number(m[2])
	switch {
	case len(m[3]) != 4:
		return errors.New("the year needs four digits. Write the date as YYYY-MM-DD")
	case first > 12 || first == 0:
		p.setDate(m[3], second, first)
	case second > 12 || second == 0 || first == second:
		p.setDate(m[3], first, second)
	default:
		return fmt.Errorf("the order of day and month is ambiguous. Write %[3]s-%02[1]d-%02[2]d for %[4]s %[2]d, or %[3]s-%02[2]d-%02[1]d for %[1]d %[5]s",
			first, second, m[3], time.Month(first), time.Month(second))
	}
	return nil
}

func weekDate(p *parser, m []string) error {
	year, week := number(m[1]), number(m[2])
	jan4 := time.Date(year, time.January, 4, 0, 0, 0, 0, time.UTC) // always in week 1
	weekday := time.Weekday(max(number(m[3]), 1) % 7)
	date := inWeek(jan4.AddDate(0, 0, 7*(week-1)), time.Monday, weekday)
	if y, _ := date.ISOWeek(); y != year {
		return fmt.Errorf("%d has no week %d", year, week)
	}
	p.year, p.month, p.day = date.Year(), int(date.Month()), date.Day()
	return nil
}

func dayOfYear(p *parser, m []string) error {
	date := time.Date(number(m[1]), time.January, number(m[2]), 0, 0, 0, 0, time.UTC)
	if date.Year() != number(m[1]) {
		return fmt.Errorf("%s has no day %s", m[1], m[2])
	}
	p.setDate(m[1], int(date.Month()), date.Day())
	return nil
}

// unixTime tells the unit by the number of digits, which is safe from 1973 to 2286.
func unixTime(p *parser, m []string) error {
	digits, explicit := strings.CutPrefix(m[1], "@")
	n, err := strconv.ParseInt(digits, 10, 64)
	switch length := len(digits); {
	case err != nil || p.has(zonePart):
		return errNoMatch
	case digits[0] == '-':
		p.unix = new(time.Unix(n, 0).Add(-nanoseconds(m[2])))
	case explicit || length <= 10:
		p.unix = new(time.Unix(n, 0).Add(nanoseconds(m[2])))
	case length == 12 && isCompactTime(digits):
		return errors.New("it could be Unix milliseconds or YYYYMMDDhhmm. Write it as YYYY-MM-DD hh:mm")
	case length == 12 || length == 13:
		p.unix = new(time.UnixMilli(n).Add(nanoseconds(m[2]) / 1000))
	case length == 16 && m[2] == "":
		p.unix = new(time.UnixMicro(n))
	case length == 19 && m[2] == "":
		p.unix = new(time.Unix(0, n))
	default:
		return errNoMatch
	}
	return nil
}

// isCompactTime reports whether digits are a YYYYMMDDhhmm from 1900 to 2099.
func isCompactTime(digits string) bool {
	_, err := time.Parse("200601021504", digits)
	return err == nil && digits > "19" && digits < "21"
}

// nanoseconds reads the digits after a second's decimal point.
func nanoseconds(digits string) time.Duration {
	return time.Duration(number((digits + "000000000")[:9]))
}
