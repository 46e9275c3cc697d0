package parse

import (
	"strings"
	"testing"
	"time"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

// now is 10:20:30 on Wednesday 3 March in New York, and already Thursday in Tokyo.
var now = time.Date(2027, time.March, 3, 15, 20, 30, 0, time.UTC)

func read(t testing.TB, text, zoneName string) (Result, error) {
	t.Helper()
	z, err := zone.Resolve(zoneName)
	if err != nil {
		t.Fatal(err)
	}
	return Time(text, now, z)
}

var readable = map[string][]string{
	"2027-03-03T10:20:30-05:00": {"", " ", "now", "Right now"},
	"2027-03-03T09:05:00-05:00": {"9:5", "09:05", "9:05 AM", "9.05am", "9h05", "９：０５", "上午9点5分"},
	"2027-03-03T15:00:00-05:00": {"3pm", "15:00 PM", "3 p.m.", "3:00\u202fPM", "at 15:00", "today 3pm", "3pm ET", "3pm EST", "T15", "下午3点"},
	"2027-03-03T15:04:05-05:00": {"15:04:05", "3:04:05 pm", "15時4分5秒"},
	"2027-03-03T00:00:00-05:00": {"12am", "00:00 AM", "midnight", "today", "wednesday"},
	"2027-03-03T12:00:00-05:00": {"12pm", "noon", "12 noon"},
	"2027-03-05T00:00:00-05:00": {
		"2027-03-05", "2027/3/5", "2027.03.05", "20270305", "2027-W09-5", "2027W095", "2027-064", "2027–03–05",
		"5 March 2027", "March 5th, 2027", "the 5th of March", "Mar. 5", "05-Mar-2027", "5MAR2027", "2027-Mar-05", "Friday, March 5, 2027",
		"2027年3月5日", "2027 年 3 月 5 日", "2027년 3월 5일", "3月5号", "2027年3月5日 星期五", "２０２７－０３－０５",
		"friday", "this Fri", "next friday", "the day after tomorrow", "2027-03-04 24:00", "\ufeff\"2027-03-05\"\r\n",
	},
	"2027-03-05T15:00:00-05:00": {
		"2027-03-05 15:00", "2027-03-05T15:00:00", "20270305T150000", "20270305150000", "20270305_150000", "2027-03-05_15:00",
		"next friday 3pm", "3pm on Friday", "March 5, 2027 at 3:00 PM", "3pm March 5 2027", "Mar  5 15:00:00",
		"Fri Mar  5 15:00:00 2027", "Fri Mar  5 03:00:00 PM EST 2027", "in 2 days at 3pm", "2027年3月5日 15:00", "2027年3月5日下午3点",
		"1804276800", "1804276800000", "1804276800000000", "1804276800000000000", "@1804276800", "2027/03/05 - 15:00:00",
	},
	"2027-03-05T15:00:00.25-05:00": {"2027-03-05 15:00:00,250", "1804276800.25", "1804276800250"},
	"2027-03-05T15:00:00+09:00": {
		"2027-03-05T15:00:00+09:00", "2027-03-05 15:00+09", "Fri, 05 Mar 2027 15:00:00 +0900", "Fri, 5 Mar 2027 15:00:00 +0900 (JST)",
		"05/Mar/2027:15:00:00 +0900", "[05/Mar/2027:15:00:00 +0900]", "Fri Mar 05 2027 15:00:00 GMT+0900 (Japan Standard Time)",
		"Fri Mar 5 15:00:00 2027 +0900", "2027-03-05 15:00:00 +0900 JST m=+0.01", "2027-03-05T15:00:00+09:00[Asia/Tokyo]",
		"2027-03-05T06:00:00Z[Asia/Tokyo]", "2027-03-05 15:00 Asia/Tokyo", "tomorrow 3pm in Tokyo", "March 5 3pm UTC+9",
	},
	"2027-03-05T15:00:00Z":        {"2027-03-05T15:00:00Z", "20270305T1500Z", "Fri, 05 Mar 2027 15:00:00 GMT", "2027-03-05 15:00 UTC"},
	"2027-03-05T15:00:00-06:00":   {"Fri, 05 Mar 2027 15:00:00 CST"}, // RFC 5322 defines it
	"2027-03-03T15:00:00-08:00":   {"3pm PST", "15:00-08:00", "3pm Pacific Time", "3pm San Francisco, CA"},
	"2027-04-13T00:00:00-04:00":   {"13/04/2027", "04/13/2027", "13.4.2027"},
	"2027-04-04T00:00:00-04:00":   {"04/04/2027"},
	"2027-03-10T00:00:00-05:00":   {"next wednesday"},
	"2027-02-24T00:00:00-05:00":   {"last wednesday"},
	"2027-03-10T10:20:30-05:00":   {"next week", "in a week", "7 days from now", "a week from today"},
	"2027-03-03T11:50:30-05:00":   {"in 90 minutes", "in 1 hour and 30 minutes", "in 1.5h"},
	"2027-02-28T10:20:30-05:00":   {"3 days ago", "three days ago"},
	"2027-03-17T10:20:30-04:00":   {"in 2 weeks"},
	"2027-03-14T03:30:00-04:00":   {"2027-03-14 02:30"},
	"2027-11-07T01:30:00-04:00":   {"2027-11-07 01:30"},
	"2027-11-07T01:30:00-05:00":   {"2027-11-07 01:30 -05:00", "2027-11-07 01:30-05:00", "2027-11-07 01:30 EST"},
	"1969-12-31T18:59:58.5-05:00": {"@-1.5"},
}

func TestTime(t *testing.T) { wantTimes(t, readable) }

func wantTimes(t *testing.T, table map[string][]string) {
	t.Helper()
	for want, texts := range table {
		for _, text := range texts {
			if got, err := read(t, text, "America/New_York"); err != nil || got.Time.Format(time.RFC3339Nano) != want {
				t.Errorf("%q = %s, %v; want %s", text, got.Time.Format(time.RFC3339Nano), err, want)
			}
		}
	}
}

var unreadable = map[string][]string{
	"day and month is ambiguous": {"03/04/2027", "3.4.2027", "03-04-2027 15:00"},
	"February 2025 has no day":   {"2025-02-30", "29 Feb 2025", "2025-02-00"},
	"no month 13":                {"2027-13-01", "13/13/2027"},
	"four digits":                {"13/04/27"},
	"no day":                     {"March 2027", "2027-03", "2027-366"},
	"no week 53":                 {"2027-W53-1"},
	"is a Friday, not a Monday":  {"Monday 5 March 2027"},
	"hours run to 23":            {"25:00", "12:60", "24:01"},
	"24:00 needs a date":         {"24:00"},
	"12-hour clock":              {"13am", "0:30pm", "25pm"},
	"either date":                {"晚上1点"},
	"months or minutes":          {"in 5M", "1y 2m ago"},
	"leap seconds":               {"2016-12-31T23:59:60Z"},
	"Asia/Kolkata":               {"3pm IST"},
	"Did you mean Asia/Tokyo":    {"3pm Asia/Tokio"},
	"is at +09:00 then":          {"2027-03-05T15:00+01:00[Asia/Tokyo]"},
	"range of times":             {"9:00-17:00", "9:00-10:00", "2027-03-05 9:00-10:00", "9am-5", "9:00-5:00"},
	"could be Unix milliseconds": {"202703051500"},
	"both a fixed time":          {"in 2 hours at 3pm", "tomorrow 2027-03-05"},
	"years 1 to 9999":            {"0000-01-01", "in 9000 years", "@999999999999"},
	"at most 200 bytes":          {strings.Repeat("now ", 99)},
	"not understood": {
		"banana", "15", "2027", "1.2", "Tokyo", "3 days", "next", "at", "3pm banana", "today best", "3pm pm", "3pm 4pm",
		"2027-03-05 2027-03-06", "2027-03-051", "5 March 27", "Mar 5 0900", "next 5 march", "next friday 2027-03-05",
		"2027-03-05T15:00+09:00 tomorrow!", "in 3 days ago", "-", "( )",
	},
}

func TestTimeRefuses(t *testing.T) { wantRefusals(t, unreadable) }

func wantRefusals(t *testing.T, table map[string][]string) {
	t.Helper()
	for want, texts := range table {
		for _, text := range texts {
			if got, err := read(t, text, "America/New_York"); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%.40q = %s, %v; want an error with %q", text, got.Time, err, want)
			}
		}
	}
}

func TestTheGivenZoneSettlesAnAbbreviation(t *testing.T) {
	for zoneName, want := range map[string]string{"Asia/Shanghai": "+08:00", "America/Chicago": "-06:00"} {
		got, err := read(t, "Fri Mar  5 15:00:00 CST 2027", zoneName)
		if err != nil || zone.Format(got.Time) != "2027-03-05T15:00:00"+want {
			t.Errorf("in %s: got %s, %v", zoneName, got.Time, err)
		}
	}
}

func TestAssumptionsAreNoted(t *testing.T) {
	for text, want := range map[string]string{
		"next friday": "first Friday after today, 2027-03-05", "March 5": "No year", "2027-03-14 02:30": "skipped",
	} {
		if got, _ := read(t, text, "America/New_York"); !strings.Contains(strings.Join(got.Notes, " "), want) {
			t.Errorf("%q: notes %q lack %q", text, got.Notes, want)
		}
	}
}

func FuzzTime(f *testing.F) {
	for _, table := range []map[string][]string{readable, unreadable, phrases, unclearPhrases} {
		for _, texts := range table {
			for _, text := range texts {
				f.Add(text)
			}
		}
	}
	f.Fuzz(func(t *testing.T, text string) {
		_, _ = TimeOfDay(text)
		got, err := read(t, text, "America/New_York")
		if err != nil {
			return
		}
		printed := zone.Format(got.Time)
		if again, err := read(t, printed, "UTC"); err != nil || again.Time.Unix() != got.Time.Unix() {
			t.Errorf("%q is %s, which reads back as %s, %v", text, printed, again.Time, err)
		}
	})
}
