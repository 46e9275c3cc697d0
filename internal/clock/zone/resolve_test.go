package zone

import (
	"strings"
	"testing"
	"time"
)

var (
	january = time.Date(2027, time.January, 15, 12, 0, 0, 0, time.UTC)
	july    = january.AddDate(0, 6, 0)
)

func TestResolve(t *testing.T) {
	for name, want := range map[string]string{
		"America/Vancouver":          "America/Vancouver -07:00", // a rule newer than Go's own data
		"Asia/Calcutta":              "Asia/Calcutta +05:30",
		"asia/tokyo":                 "Asia/Tokyo +09:00",
		` "America/New York"` + "\n": "America/New_York -05:00",
		"utc":                        "UTC +00:00",
		"Z":                          "UTC +00:00",
		"Etc/GMT-8":                  "Etc/GMT-8 +08:00",
		"+05:30":                     "UTC+05:30 +05:30",
		"-0330":                      "UTC-03:30 -03:30",
		"UTC+8":                      "UTC+08:00 +08:00",
		"ＧＭＴ＋８":                      "UTC+08:00 +08:00",
		"GMT−5":                      "UTC-05:00 -05:00",
		"CEST":                       "CEST +02:00",
		"pdt":                        "PDT -07:00",
		"ET":                         "America/New_York -05:00",
		"Central":                    "America/Chicago -06:00",
		"Pacific Time":               "America/Los_Angeles -08:00",
		"Pacific Standard Time":      "America/Los_Angeles -08:00",
		"India Standard Time":        "Asia/Kolkata +05:30",
		"W. Europe Standard Time":    "Europe/Berlin +01:00",
		"Tokyo":                      "Asia/Tokyo +09:00",
		"London time":                "Europe/London +00:00",
		"San Francisco":              "America/Los_Angeles -08:00",
		"San Francisco, CA":          "America/Los_Angeles -08:00",
		"New York, NY":               "America/New_York -05:00",
		"Washington DC":              "America/New_York -05:00",
		"LA":                         "America/Los_Angeles -08:00",
		"Portland, Maine":            "America/New_York -05:00",
		"Cambridge, MA, USA":         "America/New_York -05:00",
		"Cambridge UK":               "Europe/London +00:00",
		"sao paulo":                  "America/Sao_Paulo -03:00",
		"München":                    "Europe/Berlin +01:00",
		"Kiev":                       "Europe/Kyiv +02:00",
		"北京时间":                       "Asia/Shanghai +08:00",
		"Bengaluru":                  "Asia/Kolkata +05:30",
		"Saratov":                    "Europe/Saratov +04:00",
		"Ciudad Juárez":              "America/Ciudad_Juarez -07:00",
		"St. John's":                 "America/St_Johns -03:30",
		"Ontario":                    "America/Toronto -05:00",
		"California":                 "America/Los_Angeles -08:00",
		"Hong Kong":                  "Asia/Hong_Kong +08:00",
		"Argentina":                  "America/Argentina/Buenos_Aires -03:00",
		"Bali, Indonesia":            "Asia/Makassar +08:00",
		"Goa":                        "Asia/Kolkata +05:30",
		"Frankfurt":                  "Europe/Berlin +01:00",
		"London, ON":                 "America/Toronto -05:00",
		"Dubai, UAE":                 "Asia/Dubai +04:00",
		"Germany":                    "Europe/Berlin +01:00",
		"India":                      "Asia/Kolkata +05:30",
		"China":                      "Asia/Shanghai +08:00",
		"Geneva":                     "Europe/Zurich +01:00", // each of these is also a town in the US
		"Naples":                     "Europe/Rome +01:00",
		"Hanover":                    "Europe/Berlin +01:00",
		"Panama City":                "America/Panama -05:00",
		"Naples, FL":                 "America/New_York -05:00",
		"Cologne":                    "Europe/Berlin +01:00",
		"Puno":                       "America/Lima -05:00", // also another name for Pune
		"NP":                         "Asia/Kathmandu +05:45",
	} {
		z, err := Resolve(name)
		if err != nil {
			t.Errorf("Resolve(%q): %v", name, err)
		} else if got := z.String() + " " + FormatOffset(Offset(january.In(z.Location))); got != want {
			t.Errorf("Resolve(%q) = %s, want %s", name, got, want)
		}
	}
}

func TestResolveRefuses(t *testing.T) {
	for name, wants := range map[string][]string{
		"IST":                    {"ambiguous", "Asia/Kolkata", "Asia/Jerusalem", "Europe/Dublin"},
		"CST":                    {"ambiguous", "America/Chicago", "Asia/Shanghai"},
		"United States":          {"ambiguous", "America/New_York", "America/Los_Angeles", "Pacific/Honolulu"},
		"Australia":              {"ambiguous", "Australia/Sydney", "Australia/Perth"},
		"Springfield":            {"ambiguous", "Missouri", "Massachusetts"},
		"Georgia":                {"ambiguous", "Asia/Tbilisi", "America/New_York"},
		"Europe/Londn":           {"No time zone found with key Europe/Londn", "Did you mean Europe/London"},
		"Asia/Tokio":             {"Did you mean Asia/Tokyo"},
		"America/San_Francisco":  {"Did you mean America/Los_Angeles"},
		"Lodnon":                 {"Did you mean Europe/London"},
		"Chicgo":                 {"Did you mean America/Chicago"},
		"Paris, Japan":           {"No time zone found"},
		"America":                {"No time zone found"},
		"Asia":                   {"No time zone found"},
		"WA":                     {"No time zone found"},
		"AoE":                    {"Give an IANA name"},
		"banana":                 {"No time zone found"},
		"+25:00":                 {"No time zone found"},
		"../../etc/passwd":       {"No time zone found"},
		"":                       {"No time zone found"},
		strings.Repeat("x", 999): {"at most 100 bytes"},
	} {
		z, err := Resolve(name)
		for _, want := range wants {
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("Resolve(%.20q) = %v, %v; want an error with %q", name, z.Location, err, want)
			}
		}
	}
}

func TestNotes(t *testing.T) {
	for _, c := range []struct {
		name string
		at   time.Time
		want string
	}{
		{"Portland", july, "could also mean America/New_York (Portland, Maine"},
		{"PST", july, "America/Los_Angeles is at UTC-07:00"},
		{"EST", july, "America/New_York is at UTC-04:00"},
		{"EST", january, ""},
		{"CET", july, "UTC+02:00"},
		{"CET", january, ""},
		{"etc/gmt+5", july, "is UTC-05:00"},
		{"asia/tokyo", july, ""},
	} {
		z, err := Resolve(c.name)
		if got := z.Note(c.at); err != nil || !strings.Contains(got, c.want) || c.want == "" && got != "" {
			t.Errorf("%s: note %q, error %v; want %q", c.name, got, err, c.want)
		}
	}
}

func TestTablesAgreeWithTheRules(t *testing.T) {
	lines := embedded("known.tsv")
	for _, letter := range "abcdefghijklmnopqrstuvwxyz京" {
		lines = append(lines, embedded(PlacesFile(string(letter)))...)
	}
	for _, line := range append(lines, embedded("windows.tsv")...) {
		if iana(parsePlace(line).zone) == nil {
			t.Errorf("no rules for %q", line)
		}
	}
	for _, a := range abbreviations {
		offset, fixed := ParseOffset(a.offset)
		if loc := iana(a.region); loc == nil || fixed && Offset(january.In(loc)) != offset && Offset(july.In(loc)) != offset {
			t.Errorf("%s is never at %s, the offset of %s", a.region, a.offset, a.short)
		}
	}
}

func FuzzResolve(f *testing.F) {
	for _, seed := range []string{"asia/tokyo", "UTC+8", "Portland, ME", "IST", "Europe/Londn", "北京"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, name string) {
		fromPOSIX(name)
		z, err := Resolve(name)
		if err != nil {
			return
		}
		// The name that we print must lead back to the same clocks, unless it is one of CST's meanings.
		if again, err := Resolve(z.String()); err == nil && Offset(july.In(again.Location)) != Offset(july.In(z.Location)) {
			t.Errorf("%q resolves to %s, which resolves to %s", name, z, again)
		}
	})
}
