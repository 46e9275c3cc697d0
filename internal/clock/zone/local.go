package zone

import (
	"cmp"
	"encoding/binary"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"github.com/thlib/go-timezone-local/tzlocal"
)

// Local finds this machine's zone from LOCAL_TIMEZONE, TZ or the OS, in that
// order, and says which gave it. If none does, it is UTC, with a note.
func Local() (z Zone, source string) {
	if name := os.Getenv("LOCAL_TIMEZONE"); name != "" { // resolving "" would load the table of places
		if z, err := Resolve(name); err == nil {
			return z, "LOCAL_TIMEZONE"
		}
	}
	if loc := fromTZ(os.Getenv("TZ")); loc != nil {
		return Zone{Location: loc}, "TZ"
	}
	if loc := fromSystem(); loc != nil {
		return Zone{Location: loc}, "the system's settings"
	}
	return Zone{Location: time.UTC, note: "The local zone is unknown, so UTC is used. Start the server with --local-timezone to set it."}, ""
}

// fromTZ reads the variable as C libraries do: a name, a file, or a POSIX rule.
func fromTZ(value string) *time.Location {
	value = strings.TrimPrefix(value, ":")
	if value == "" {
		return nil
	}
	if filepath.IsAbs(value) {
		return fromFile(value)
	}
	return cmp.Or(iana(value), fromPOSIX(value))
}

func fromSystem() *time.Location {
	if runtime.GOOS == "windows" {
		name, _ := tzlocal.LocalTZ() // on failure the name is empty, which is no zone
		return iana(name)
	}
	recorded, _ := os.ReadFile("/etc/timezone") // only some systems have it
	name := strings.TrimSpace(string(recorded))
	return cmp.Or(fromFile("/etc/localtime", name), iana(name))
}

// fromFile reads a compiled zone. Our rules are likely newer than the file's, so
// they are used if its path or one of names tells which zone it is.
func fromFile(path string, names ...string) *time.Location {
	data, err := os.ReadFile(path)
	if err != nil {
		return nil
	}
	own, err := time.LoadLocationFromTZData("Local", data)
	if err != nil {
		return nil
	}
	target, _ := filepath.EvalSymlinks(path)
	var tails []string
	folders := strings.Split(filepath.ToSlash(target), "/")
	for i := range folders {
		tails = append(tails, strings.Join(folders[i:], "/"))
	}
	for _, name := range append(tails, names...) {
		// The name can be wrong, since containers mount the host's file over their own.
		if loc := iana(name); loc != nil && agreedIn2020(loc, own) {
			return loc
		}
	}
	return own
}

// agreedIn2020 compares zones in a year that even an old file has right.
func agreedIn2020(a, b *time.Location) bool {
	winter := time.Date(2020, time.January, 15, 0, 0, 0, 0, time.UTC)
	summer := winter.AddDate(0, 6, 0)
	return Offset(winter.In(a)) == Offset(winter.In(b)) && Offset(summer.In(a)) == Offset(summer.In(b))
}

// fromPOSIX reads a rule such as CST-8 or CET-1CEST,M3.5.0,M10.5.0/3. Go parses
// these only as the footer of a zone file (RFC 8536), so it gets the smallest one.
func fromPOSIX(rule string) *time.Location {
	const unparsed = "?"
	block := append([]byte("TZif2"), make([]byte, 15+4*4)...) // no transitions or leap seconds
	block = binary.BigEndian.AppendUint32(block, 1)           // one local time type
	block = binary.BigEndian.AppendUint32(block, 2)           // two bytes of names
	block = append(block, "\x00\x00\x00\x00\x00\x00"+unparsed+"\x00"...)
	loc, err := time.LoadLocationFromTZData(rule, []byte(string(block)+string(block)+"\n"+rule+"\n"))
	if err != nil {
		return nil
	}
	if name, _ := time.Now().In(loc).Zone(); name == unparsed {
		return nil
	}
	return loc
}
