package workday

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/rickar/cal/v2"
	"github.com/rickar/cal/v2/de"
	"github.com/rickar/cal/v2/fr"
	"github.com/rickar/cal/v2/gb"
	"github.com/rickar/cal/v2/jp"
	"github.com/rickar/cal/v2/us"
)

func calendar(t *testing.T, name string) *Calendar {
	t.Helper()
	c, err := Open(name)
	if err != nil {
		t.Fatal(err)
	}
	return c
}

func date(text string) time.Time {
	d, _ := time.Parse(time.DateOnly, text)
	return d
}

func TestNames(t *testing.T) {
	for name, want := range map[string]string{
		"Scotland": "GB-SCT", "wales": "GB-WLS", "Northern Ireland": "GB-NIR", "Bavaria": "DE-BY", "Bayern": "DE-BY", "Baden-Württemberg": "DE-BW",
		"California": "US-CA", "Québec": "CA-QC", "Catalonia": "ES-CT", "NSW": "AU-NSW", "Bavaria, Germany": "DE-BY", "Georgia, USA": "US-GA", "UK-Scotland": "GB-SCT",
		"UK": "GB", "U.S.A.": "US", "Holland": "NL", "the Netherlands": "NL", "Ivory Coast": "CI", "Trinidad & Tobago": "TT", "Guinea-Bissau": "GW", "CA": "CA", "Georgia": "GE",
	} {
		if got := calendar(t, name).Code; got != want {
			t.Errorf("%s is %s, want %s", name, got, want)
		}
	}
	if note := calendar(t, "Georgia").Note; !strings.Contains(note, "US-GA") {
		t.Errorf("the note %q does not name the state", note)
	}
	if note := calendar(t, "GE").Note; strings.Contains(note, "US-GA") {
		t.Errorf("the code has the name's note: %q", note)
	}
	if _, err := Open("La Rioja"); err == nil || !strings.Contains(err.Error(), "AR-F or ES-RI") {
		t.Errorf("a name that regions share gives %v", err)
	}
}

func TestHardDates(t *testing.T) {
	for _, c := range []struct {
		calendar, date string
		worked         bool
		why            string
	}{
		{"US", "2021-12-31", false, "New Year's Day, observed in the year before"},
		{"usa", "2027-07-05", false, "Independence Day, observed"},
		{"United States", "2020-06-19", true, "Juneteenth came in 2021"},
		{"US-California", "2027-11-26", false, "the day after Thanksgiving"},
		{"UK", "2022-09-19", false, "the Queen's funeral"},
		{"GB", "2027-08-30", false, "England's summer bank holiday"},
		{"GB-SCT", "2027-08-30", true, "Scotland has its own"},
		{"DE", "2027-01-06", true, "Epiphany is regional"},
		{"de_by", "2027-01-06", false, "Epiphany"},
		{"JP", "2026-09-22", false, "a day between two holidays"},
		{"AU", "2027-12-28", false, "Boxing Day, moved by every state"},
		{"CA", "2027-10-11", false, "Thanksgiving"},
		{"HK", "2027-03-26", false, "Good Friday"},
		{"KR", "2025-10-08", false, "Chuseok's substitute day"},
		{"CN", "2025-01-26", true, "a Sunday worked for the Spring Festival"},
		{"China", "2025-02-04", false, "the Spring Festival's last day"},
		{"CN", "2013-10-12", true, "a Saturday worked for National Day"},
		{"IN", "2027-03-22", false, "Holi"},
		{"RU", "2026-03-09", false, "Women's Day fell on a Sunday"},
		{"CO", "2027-07-12", false, "a holiday since 2026"},
		{"AE", "2025-06-04", true, "the day before Arafat Day"},
		{"UAE", "2025-06-05", false, "Arafat Day"},
		{"KR", "2026-05-01", false, "Labor Day, a public holiday since 2026"},
		{"KR", "2027-07-19", false, "Constitution Day fell on a Saturday"},
		{"VN", "2027-11-24", false, "Culture Day"},
		{"ID", "2026-03-20", true, "Eid came a day after its estimate"},
		{"RU", "2027-02-20", true, "a Saturday worked by decree"},
		{"RU", "2027-11-05", false, "a day off by decree"},
		{"IL", "2027-01-10", true, "Sunday is a workday"},
		{"AE", "2021-11-05", false, "Friday was the weekend"},
		{"AE", "2022-11-04", true, "and is not since 2022"},
		{"", "2027-01-01", true, "no country, no holidays"},
		{"", "1969-12-28", false, "a Sunday before the epoch"},
	} {
		if got, err := calendar(t, c.calendar).IsWorked(date(c.date)); err != nil || got != c.worked {
			t.Errorf("%s %s: worked is %v (%s)", c.calendar, c.date, got, c.why)
		}
	}
}

// rickar/cal computes holidays from rules of its own, so it is a second opinion.
func TestAgreesWithAnotherLibrary(t *testing.T) {
	for name, holidays := range map[string][]*cal.Holiday{
		"US": us.Holidays, "GB": gb.Holidays, "JP": jp.Holidays, "FR": fr.Holidays, "DE": de.Holidays, "DE-BW": de.HolidaysBW,
	} {
		ours, theirs := calendar(t, name), cal.NewBusinessCalendar()
		theirs.AddHoliday(holidays...)
		for d := date("2023-01-01"); d.Year() <= 2036; d = d.AddDate(0, 0, 1) { // it lacks Japan's bridge day of 2037
			if got, _ := ours.IsWorked(d); got != theirs.IsWorkday(d) {
				t.Errorf("%s %s: we say worked is %v", name, d.Format(time.DateOnly), got)
			}
		}
	}
}

func TestEveryCountryHasHolidays(t *testing.T) {
	for code := range countryNames() {
		holidays, _, err := calendar(t, code).Year(2024)
		// Three have no people, and Ukraine suspended its holidays under martial law.
		if none := slices.Contains([]string{"BV", "HM", "IO", "UA"}, code); err != nil || len(holidays) == 0 && !none {
			t.Errorf("%s: %d holidays, %v", code, len(holidays), err)
		}
	}
}

func TestCountUndoesAdd(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 2000 {
		c := calendar(t, []string{"", "US", "CN", "DE-BY", "AE"}[random.IntN(5)])
		start, n := date("2010-01-01").AddDate(0, 0, random.IntN(5000)), random.IntN(600)-300
		end, err := c.Add(start, n)
		if count, _ := c.Count(start, end); err != nil || count != n || n != 0 && !c.worked(dayOf(end)) {
			t.Fatalf("%s: %s plus %d is %s, %v, which counts as %d", c.Code, start, n, end, err, count)
		}
	}
}

func TestMakeUpDaysAreListed(t *testing.T) {
	_, workdays, _ := calendar(t, "CN").Year(2025)
	var got []string
	for _, e := range workdays {
		got = append(got, e.Date.Format("01-02"))
	}
	if want := []string{"01-26", "02-08", "04-27", "09-28", "10-11"}; !slices.Equal(got, want) {
		t.Errorf("got %v, want %v", got, want)
	}
}

func TestEstimatesAreNoted(t *testing.T) {
	for name, want := range map[string]bool{"Türkiye": true, "DE": false} {
		if note := calendar(t, name).Note; strings.Contains(note, "estimated") != want {
			t.Errorf("%s: note %q", name, note)
		}
	}
}

func TestRefusals(t *testing.T) {
	cn := calendar(t, "CN")
	_, _, future := cn.Year(2090)
	_, past := cn.Count(date("1999-01-01"), date("2020-01-01"))
	_, far := cn.Add(date("2020-01-01"), 1_000_000)
	_, country := Open("Narnia")
	_, region := Open("DE-XX")
	for err, want := range map[error]string{
		future: "covers the years 2002 to 20", past: "not 1999", far: "covers the years", country: "ISO 3166", region: "BW, BY",
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want an error with %q", err, want)
		}
	}
}
