package zone

import (
	"fmt"
	"strings"
	"time"
)

// abbreviations lists the common ones, each with a place that uses it. One with
// an offset means that offset all year; one without follows the place's clocks.
var abbreviations = []struct{ short, long, offset, region string }{
	{"ET", "Eastern Time", "", "America/New_York"},
	{"CT", "Central Time", "", "America/Chicago"},
	{"MT", "Mountain Time", "", "America/Denver"},
	{"PT", "Pacific Time", "", "America/Los_Angeles"},
	{"CET", "Central European Time", "", "Europe/Berlin"},
	{"EET", "Eastern European Time", "", "Europe/Athens"},
	{"WET", "Western European Time", "", "Europe/Lisbon"},
	{"AET", "Australian Eastern Time", "", "Australia/Sydney"},
	{"UT", "Coordinated Universal Time", "+00:00", "UTC"},
	{"GMT", "Greenwich Mean Time", "+00:00", "GMT"},
	{"EST", "Eastern Standard Time", "-05:00", "America/New_York"},
	{"EDT", "Eastern Daylight Time", "-04:00", "America/New_York"},
	{"CST", "Central Standard Time", "-06:00", "America/Chicago"},
	{"CST", "China Standard Time", "+08:00", "Asia/Shanghai"},
	{"CDT", "Central Daylight Time", "-05:00", "America/Chicago"},
	{"MST", "Mountain Standard Time", "-07:00", "America/Denver"},
	{"MDT", "Mountain Daylight Time", "-06:00", "America/Denver"},
	{"PST", "Pacific Standard Time", "-08:00", "America/Los_Angeles"},
	{"PDT", "Pacific Daylight Time", "-07:00", "America/Los_Angeles"},
	{"AKST", "Alaska Standard Time", "-09:00", "America/Anchorage"},
	{"AKDT", "Alaska Daylight Time", "-08:00", "America/Anchorage"},
	{"HST", "Hawaii Standard Time", "-10:00", "Pacific/Honolulu"},
	{"AST", "Atlantic Standard Time", "-04:00", "America/Halifax"},
	{"AST", "Arabia Standard Time", "+03:00", "Asia/Riyadh"},
	{"ADT", "Atlantic Daylight Time", "-03:00", "America/Halifax"},
	{"NST", "Newfoundland Standard Time", "-03:30", "America/St_Johns"},
	{"NDT", "Newfoundland Daylight Time", "-02:30", "America/St_Johns"},
	{"BRT", "Brasília Time", "-03:00", "America/Sao_Paulo"},
	{"ART", "Argentina Time", "-03:00", "America/Argentina/Buenos_Aires"},
	{"COT", "Colombia Time", "-05:00", "America/Bogota"},
	{"BST", "British Summer Time", "+01:00", "Europe/London"},
	{"WEST", "Western European Summer Time", "+01:00", "Europe/Lisbon"},
	{"CEST", "Central European Summer Time", "+02:00", "Europe/Berlin"},
	{"EEST", "Eastern European Summer Time", "+03:00", "Europe/Athens"},
	{"MSK", "Moscow Standard Time", "+03:00", "Europe/Moscow"},
	{"TRT", "Turkey Time", "+03:00", "Europe/Istanbul"},
	{"WAT", "West Africa Time", "+01:00", "Africa/Lagos"},
	{"CAT", "Central Africa Time", "+02:00", "Africa/Maputo"},
	{"EAT", "East Africa Time", "+03:00", "Africa/Nairobi"},
	{"SAST", "South Africa Standard Time", "+02:00", "Africa/Johannesburg"},
	{"IST", "India Standard Time", "+05:30", "Asia/Kolkata"},
	{"IST", "Israel Standard Time", "+02:00", "Asia/Jerusalem"},
	{"IST", "Irish Standard Time", "+01:00", "Europe/Dublin"},
	{"IDT", "Israel Daylight Time", "+03:00", "Asia/Jerusalem"},
	{"IRST", "Iran Standard Time", "+03:30", "Asia/Tehran"},
	{"GST", "Gulf Standard Time", "+04:00", "Asia/Dubai"},
	{"PKT", "Pakistan Standard Time", "+05:00", "Asia/Karachi"},
	{"NPT", "Nepal Time", "+05:45", "Asia/Kathmandu"},
	{"ICT", "Indochina Time", "+07:00", "Asia/Bangkok"},
	{"WIB", "Western Indonesia Time", "+07:00", "Asia/Jakarta"},
	{"WITA", "Central Indonesia Time", "+08:00", "Asia/Makassar"},
	{"WIT", "Eastern Indonesia Time", "+09:00", "Asia/Jayapura"},
	{"SGT", "Singapore Time", "+08:00", "Asia/Singapore"},
	{"MYT", "Malaysia Time", "+08:00", "Asia/Kuala_Lumpur"},
	{"HKT", "Hong Kong Time", "+08:00", "Asia/Hong_Kong"},
	{"PHT", "Philippine Time", "+08:00", "Asia/Manila"},
	{"JST", "Japan Standard Time", "+09:00", "Asia/Tokyo"},
	{"KST", "Korea Standard Time", "+09:00", "Asia/Seoul"},
	{"AWST", "Australian Western Standard Time", "+08:00", "Australia/Perth"},
	{"ACST", "Australian Central Standard Time", "+09:30", "Australia/Adelaide"},
	{"ACDT", "Australian Central Daylight Time", "+10:30", "Australia/Adelaide"},
	{"AEST", "Australian Eastern Standard Time", "+10:00", "Australia/Sydney"},
	{"AEDT", "Australian Eastern Daylight Time", "+11:00", "Australia/Sydney"},
	{"NZST", "New Zealand Standard Time", "+12:00", "Pacific/Auckland"},
	{"NZDT", "New Zealand Daylight Time", "+13:00", "Pacific/Auckland"},
}

func byAbbreviation(name string) []Zone {
	var zones []Zone
	for _, a := range abbreviations {
		bare := a.offset == "" && strings.EqualFold(name+" Time", a.long) // Pacific
		if !bare && !strings.EqualFold(name, a.short) && !strings.EqualFold(name, a.long) {
			continue
		}
		z := Zone{Location: iana(a.region), Label: a.long}
		if offset, fixed := ParseOffset(a.offset); fixed {
			z.Label = fmt.Sprintf("%s, UTC%s", a.long, a.offset)
			z.region = z.Location
			z.Location = time.FixedZone(a.short, int(offset.Seconds()))
		}
		z.note = fmt.Sprintf("%q was read as %s.", name, z.Label)
		zones = append(zones, z)
	}
	return zones
}
