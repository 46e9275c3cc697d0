package main

// measureTime sets each tool beside a call that does nothing.
func measureTime(b *bench) {
	ours, baseline := b.start(b.ours("mcp-time")), b.start(b.ours("baseline"))
	empty := peer{"baseline's empty tool", baseline.calling("empty", args{}, equals("")), 0.5}
	for _, c := range []struct {
		tool      string
		arguments args
		want      string
	}{
		{"get_current_time", args{"timezone": "Asia/Tokyo"}, "+09:00"},
		{"convert_time", args{"source_timezone": "America/New_York", "time": "2027-03-05 15:00", "target_timezone": "Tokyo"}, "2027-03-06T05:00:00+09:00"},
		{"add_time", args{"time": "31 January 2024", "timezone": "Europe/Berlin", "duration": "P1M", "business_days": 30, "country": "DE-BY"}, "2024-04-15T00:00:00+02:00"},
		{"time_between", args{"start": "2026-01-01", "end": "2026-12-31", "timezone": "America/Chicago", "country": "US"}, `"business_days": 250`},
		{"find_timezone", args{"query": "Portland"}, "America/Los_Angeles"},
		{"list_holidays", args{"country": "US", "year": 2027}, "2027-11-25"},
		{"list_occurrences", args{"rule": "0 9 * * MON-FRI", "timezone": "Europe/London", "start": "2027-03-22"}, "2027-04-02T09:00:00+01:00"},
		{"find_meeting_times", args{"timezones": []string{"Europe/London", "America/New_York", "Europe/Berlin"}, "date": "2027-03-17"}, "2027-03-17T13:00:00Z"},
	} {
		b.compare("mcp-time "+c.tool, 1000, ours.calling(c.tool, c.arguments, contains(c.want)), empty)
	}
}
