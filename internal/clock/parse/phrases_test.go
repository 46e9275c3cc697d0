package parse

import (
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

var phrases = map[string][]string{
	// A day's place in a period.
	"2027-03-31T23:59:59-04:00": {"end of month", "the end of this month", "end of March", "end of the quarter", "end of Q1", "month-end", "EOM"},
	"2027-03-31T17:00:00-04:00": {"end of month at 5pm", "5pm on the last day of the month", "COB end of March"},
	"2027-02-28T23:59:59-05:00": {"end of last month", "end of last February"},
	"2028-02-29T23:59:59-05:00": {"end of February 2028", "end of next February", "end of Feb next year"},
	"2026-12-31T23:59:59-05:00": {"end of last year", "end of last quarter", "end of 2026", "end of Q4 2026"},
	"2027-04-01T00:00:00-04:00": {"start of next month", "beginning of next quarter", "first day of April", "the 1st of next month", "April Fools' Day"},
	"2027-03-08T00:00:00-05:00": {"start of next week", "Monday next week", "second Monday of March", "this coming Monday", "Monday after 5 March"},
	"2027-03-01T00:00:00-05:00": {"Monday this week", "beginning of the week", "first Monday in March", "first of March", "this past Monday"},
	"2027-03-26T00:00:00-04:00": {"last Friday of March", "last Friday of the month", "4th Friday in March 2027", "the 26th", "Friday the 26th", "Good Friday", "Friday before Easter"},
	"2027-02-22T00:00:00-05:00": {"Monday last week"},
	"2028-03-05T00:00:00-05:00": {"5 March next year"},

	// A distance from another time.
	"2027-03-12T00:00:00-05:00": {
		"Friday next week", "next week on Friday", "Friday of next week", "Friday week", "Friday after next",
		"a week from Friday", "a week on Friday", "8 days from tomorrow", "2 weeks before 26 March", "the day before 2027-03-13",
	},
	"2027-03-17T10:20:30-04:00": {"the week after next", "2 weeks after now", "same time the week after next"},
	"2027-03-04T11:00:00-05:00": {"an hour before noon tomorrow", "90 minutes after 9:30 tomorrow"},
	"2027-03-14T04:00:00-04:00": {"2 hours after 2027-03-14 01:00"},
	"2027-03-03T11:50:30-05:00": {"in an hour and a half", "in one and a half hours"},
	"2027-03-03T10:50:30-05:00": {"in half an hour", "half an hour from now"},

	// Times as they are said.
	"2027-03-03T20:00:00-05:00": {"tonight 8pm", "tonight at 8", "8 tonight", "eight pm", "8 o'clock this evening", "8:00 in the evening", "8 at night", "4 hours before midnight", "by 8pm sharp"},
	"2027-03-03T15:15:00-05:00": {"quarter past 3pm", "a quarter after 3pm", "15 past three in the afternoon", "this afternoon 3:15"},
	"2027-03-03T11:45:00-05:00": {"quarter to noon", "quarter to 12 in the morning", "15 minutes to 12pm"},
	"2027-03-04T00:00:00-05:00": {"midnight tonight", "tonight at 12", "tmrw"},
	"2027-03-02T23:30:00-05:00": {"last night 11:30", "yesterday half past 11pm"},
	"2027-03-04T10:20:30-05:00": {"this time tomorrow"},

	// Named days.
	"2027-12-25T00:00:00-05:00": {"Christmas", "Xmas", "next Christmas", "Christmas Day 2027", "the day after Christmas Eve"},
	"2026-12-25T00:00:00-05:00": {"last Christmas", "Christmas last year"},
	"2028-01-01T00:00:00-05:00": {"New Year’s Day", "New Year", "start of next year"},
	"2028-04-16T00:00:00-04:00": {"Easter 2028", "Easter Sunday next year"},
	"2027-05-02T00:00:00+03:00": {"Easter in Athens"},
	"2027-11-26T00:00:00-05:00": {"the day after Thanksgiving", "Friday after Thanksgiving", "Black Friday"},
	"2027-10-11T00:00:00-04:00": {"Thanksgiving in Toronto"},

	// The zone in any position. It is already the 4th in Tokyo.
	"2027-03-05T15:00:00+09:00": {
		"2027-03-05 Asia/Tokyo 15:00", "March 5 Tokyo 3pm", "5 March 2027 +09:00 15:00", "Friday UTC+9 3pm",
		"tomorrow JST 3pm", "Tokyo time 3pm tomorrow", "3pm (Tokyo) on Friday", "3pm in Tokyo, tomorrow",
	},
	"2027-03-05T15:00:00Z":      {"2027-03-05 UTC 15:00", "3pm London on Friday"},
	"2027-03-05T15:00:00-05:00": {"Friday New York time 3pm", "Friday 3pm America/New York", "Friday 3pm London ON"},
	"2027-03-05T15:00:00+07:00": {"March 5 3pm Christmas Island"},
}

var unclearPhrases = map[string][]string{
	"Friday 2027-03-05 or Sunday 2027-03-07":              {"end of week", "EOW"},
	"Saturday 2027-03-13 or Sunday 2027-03-14":            {"next weekend"},
	"2027-03-14 (if weeks start on Monday) or 2027-03-07": {"Sunday next week"},
	"2027-10-11 (CA) or 2027-11-25 (US)":                  {"Thanksgiving in Berlin"},
	"17:00 for the end of the working day or 23:59:59":    {"EOD", "end of day Friday"},
	"03:30 or 15:30": {"half past three"},
	"08:00 or 20:00": {"8 o'clock", "tomorrow at 8"},
	"2nd of this month, or 2nd of next month": {"the 2nd"},
	"has no one time":                         {"tonight", "tomorrow morning"},
	"either date":                             {"tonight at 1am", "Friday night at 2"},
	"20:00 is not in the morning":             {"8pm in the morning"},
	"no such day":                             {"fifth Friday of March", "31st of next month"},
	"counted from a time of day":              {"2 hours after Friday"},
	"business_days":                           {"in 5 business days"},
	"Put the place last":                      {"3pm London, on Friday"},
	"not understood": {
		"9 to 5pm", "the 2nd Tuesday", "Friday after 3pm", "3 days from Tokyo", "a week from", "end of", "end of next month 2028",
		"Friday in 2 weeks", "tomorrow +2 3pm", "2027-03-05 +09:00 Tokyo", "Chinese New Year", "half 3",
	},
}

func TestPhrases(t *testing.T) { wantTimes(t, phrases) }

func TestUnclearPhrasesAreRefused(t *testing.T) { wantRefusals(t, unclearPhrases) }

func TestNextWeekIsUnclearOnASunday(t *testing.T) {
	sunday := time.Date(2027, time.March, 7, 12, 0, 0, 0, time.UTC)
	if got, err := Time("Friday next week", sunday, zone.Fixed(0)); err == nil {
		t.Errorf("got %s, want a refusal", got.Time)
	}
}
