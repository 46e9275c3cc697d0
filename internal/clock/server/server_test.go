package server

import (
	"context"
	"flag"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/mark3labs/mcp-go/mcp"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
	"github.com/mcptrio/mcptrio/pkg/serve"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

var update = flag.Bool("update", false, "rewrite the answers in testdata")

// inNewYork returns a server for which it is 10:20:30 on Wednesday 3 March 2027.
func inNewYork(t *testing.T) (*server, []tool.Tool) {
	t.Helper()
	s := &server{localFlag: "America/New_York", clock: func() time.Time { return time.Date(2027, time.March, 3, 15, 20, 30, 5e8, time.UTC) }}
	offer, err := s.open(serve.Config{})
	if err != nil {
		t.Fatal(err)
	}
	return s, offer.Tools
}

// TestAnswers runs testdata/TOOL.txtar, in which each file's name is a call's arguments and its content the answer.
func TestAnswers(t *testing.T) {
	_, tools := inNewYork(t)
	for _, declared := range tools {
		path := filepath.Join("testdata", declared.Name+".txtar")
		archive, err := txtar.ParseFile(path)
		if err != nil {
			t.Fatal(err)
		}
		for i, c := range archive.Files {
			var request mcp.CallToolRequest
			request.Params.RawArguments = []byte(c.Name)
			result, _ := declared.Handler(tool.DefaultMaxOutput)(context.Background(), request)
			got := strings.ReplaceAll(result.Content[0].(mcp.TextContent).Text, zone.Data().Version, "VERSION") + "\n"
			if result.IsError {
				got = "error: " + got
			}
			if diff := cmp.Diff(string(c.Data), got); diff != "" && !*update {
				t.Errorf("%s %s (-want +got):\n%s", declared.Name, c.Name, diff)
			}
			archive.Files[i].Data = []byte(got)
		}
		if *update {
			if err := os.WriteFile(path, txtar.Format(archive), 0o644); err != nil {
				t.Fatal(err)
			}
		}
	}
}

func TestMeetingsOnDaysOff(t *testing.T) {
	s, _ := inNewYork(t)
	for _, c := range []struct{ places, date, want string }{
		{"London;New York", "2027-07-05", "2027-07-05 is a public holiday in New York (US-NY): Independence Day (observed)."},
		{"Munich", "2027-01-06", "Munich (DE-BY): Epiphany"},
		{"Hamburg;Germany", "2027-01-06", ""},
		{"Pamplona", "2027-12-03", "Pamplona (ES-NC)"},
		{"Edinburgh", "2027-08-02", "Edinburgh (GB-SCT)"},
		{"Scotland", "2027-08-30", ""},
		{"Europe/London", "2027-08-30", "London (GB-ENG)"},
		{"Asia/Calcutta", "2027-01-26", "Republic Day"},
		{"US/Central", "2027-02-09", ""}, // Mardi Gras, in Louisiana only
		{"US/Pacific", "2027-11-25", "Thanksgiving"},
		{"Los Angeles;JST", "2027-02-10", "2027-02-11 is a public holiday in Tokyo (JP)"},
		{"Riyadh", "2027-04-02", "It is Friday in Asia/Riyadh, which is the weekend"},
		{"Riyadh", "2027-04-04", ""},
		{"Shanghai", "2026-10-10", "Saturday 2026-10-10 is worked in Shanghai (CN)"},
		{"Shanghai", "2050-03-02", "Holidays were not checked for Asia/Shanghai"},
		{"+02:00", "2027-12-24", "Holidays were not checked for UTC+02:00"},
	} {
		args := findMeetingTimesArgs{Timezones: strings.Split(c.places, ";"), Date: c.date}
		got, err := s.findMeetingTimes(t.Context(), nil, args)
		flagged := strings.Contains(got.Note, "holiday") || strings.Contains(got.Note, "It is")
		if err != nil || !strings.Contains(got.Note, c.want) || c.want == "" && flagged {
			t.Errorf("%s on %s: note %q, %v; want %q", c.places, c.date, got.Note, err, c.want)
		}
	}
}

func TestConvertThereAndBack(t *testing.T) {
	s, _ := inNewYork(t)
	random := rand.New(rand.NewPCG(7, 8))
	pick := func() string { return zone.Names()[random.IntN(len(zone.Names()))] }
	for range 5000 {
		from, to := pick(), pick()
		wall := time.Unix(random.Int64N(2e9), 0).UTC().Format(time.DateTime)
		there, err := s.convertTime(t.Context(), nil, convertTimeArgs{from, wall, to})
		if err != nil {
			t.Fatal(err)
		}
		back, err := s.convertTime(t.Context(), nil, convertTimeArgs{to, there.Target.Datetime, from})
		if err != nil || back.Target.Datetime != there.Source.Datetime || back.Source.UTC != there.Target.UTC {
			t.Fatalf("%+v comes back as %+v, %v", there, back, err)
		}
	}
}

// A list cut to fit the reply, then continued as its note says, is the whole list.
func TestOccurrencesContinue(t *testing.T) {
	s, _ := inNewYork(t)
	advice := regexp.MustCompile(`start="(.*?)"(?: and the line (\S+) before the rule)?, in timezone="(.*?)"`)
	for _, rule := range []string{"FREQ=HOURLY;INTERVAL=5;COUNT=70", "DTSTART:20271106T200000\nFREQ=MINUTELY;INTERVAL=10;COUNT=70", "0 0 0 1-10 1-7 ? 2028"} {
		args := listOccurrencesArgs{Rule: rule, Count: 100}
		whole, _ := s.listOccurrences(t.Context(), &tool.Call{MaxOutput: 1 << 20}, args)
		var pages []moment
		for range 70 {
			page, err := s.listOccurrences(t.Context(), &tool.Call{MaxOutput: 4096}, args)
			if size := len(page.Text().Text) + len(page.cut); err != nil || size > 4096 {
				t.Fatalf("%q: %d bytes, %v", rule, size, err)
			}
			pages = append(pages, page.Occurrences...)
			m := advice.FindStringSubmatch(page.cut)
			if m == nil {
				break
			}
			args.Start, args.Rule, args.Timezone = m[1], m[2]+"\n"+args.Rule, m[3]
		}
		if len(pages) != 70 || !slices.Equal(pages, whole.Occurrences) {
			t.Errorf("%q: %d in pages, differing from the whole:\n%s", rule, len(pages), cmp.Diff(whole.Occurrences, pages))
		}
	}
}

func TestZonesFitTheReply(t *testing.T) {
	s, _ := inNewYork(t)
	for _, query := range []string{"US", "+01:00"} {
		found, err := s.findTimezone(t.Context(), &tool.Call{MaxOutput: 4096}, findTimezoneArgs{query})
		if size := len(found.Text().Text) + len(found.Note); err != nil || size > 4096 || len(found.Zones) < 5 || found.Note == "" {
			t.Errorf("%s: %d zones in %d bytes, note %q, %v", query, len(found.Zones), size, found.Note, err)
		}
	}
}

func TestLocalZoneFollowsTheMachine(t *testing.T) {
	now := time.Now()
	s := &server{clock: func() time.Time { return now }}
	for _, name := range []string{"Asia/Tokyo", "Europe/Paris"} {
		t.Setenv("LOCAL_TIMEZONE", name)
		if z := s.localZone(); z.String() != name {
			t.Errorf("got %s, want %s", z, name)
		}
		now = now.Add(2 * time.Minute)
	}
}
