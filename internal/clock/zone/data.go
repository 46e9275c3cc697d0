// Package zone turns what people call a time zone into its rules, and
// wall-clock times into instants.
//
// It reads its own copy of the IANA database, because Go's and the system's
// are often a year or more behind. Nothing is loaded before it is needed, and what is
// loaded stays for the life of the process. Everything here is safe for concurrent use.
package zone

import (
	"archive/zip"
	_ "embed"
	"io/fs"
	"os"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
)

// Made by scripts/time-data.sh; ../NOTICE credits the sources.
//
//go:embed data.zip
var dataZip string

const rulesDir = "zoneinfo/"

var archive = sync.OnceValue(func() *zip.Reader {
	r, err := zip.NewReader(strings.NewReader(dataZip), int64(len(dataZip)))
	must(err)
	return r
})

// must stops on embedded data that does not load, which only a broken build has.
func must(err error) {
	if err != nil {
		panic(err)
	}
}

var tables sync.Map // file name → []string

// embedded returns the lines of one table in the archive, which it unpacks on first use. The caller must not change them.
func embedded(name string) []string {
	lines, ok := tables.Load(name)
	if !ok {
		data, err := fs.ReadFile(archive(), name)
		must(err)
		lines = strings.Split(strings.TrimSuffix(string(data), "\n"), "\n")
		tables.Store(name, lines)
	}
	return lines.([]string)
}

// Names returns every IANA zone name, sorted. The caller must not change it.
var Names = sync.OnceValue(func() []string {
	var names []string
	for _, f := range archive().File {
		if name, ok := strings.CutPrefix(f.Name, rulesDir); ok {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	return names
})

var namesByLowerCase = sync.OnceValue(func() map[string]string {
	names := make(map[string]string, len(Names()))
	for _, name := range Names() {
		names[strings.ToLower(name)] = name
	}
	return names
})

// A Database is a release of the IANA data, such as 2026f, and where it lies.
type Database struct {
	Version string
	Dir     string // empty for the embedded copy
}

// Data returns the database in use: the embedded one, unless the system's is newer.
var Data = sync.OnceValue(func() Database {
	return newest(os.Getenv("TZDIR"), "/usr/share/zoneinfo", "/var/db/timezone/zoneinfo")
})

func newest(dirs ...string) Database {
	best := Database{Version: archive().Comment}
	for _, dir := range dirs {
		if version := versionIn(dir); version > best.Version {
			best = Database{version, dir}
		}
	}
	return best
}

// versionIn reads the release from where Linux or macOS records it.
func versionIn(dir string) string {
	for _, name := range []string{"tzdata.zi", "+VERSION"} {
		f, err := os.DirFS(dir).Open(name)
		if err != nil {
			continue
		}
		head := make([]byte, 32)
		n, _ := f.Read(head)
		f.Close()
		return string(regexp.MustCompile(`\b20\d\d[a-z]+`).Find(head[:n]))
	}
	return ""
}

// read loads a zone by its exact name. Systems leave out some older names, and
// for those the embedded rules serve.
func (d Database) read(name string) (*time.Location, error) {
	data, err := fs.ReadFile(os.DirFS(d.Dir), name) // fails when Dir is empty
	if err != nil {
		data, err = fs.ReadFile(archive(), rulesDir+name)
	}
	if err != nil {
		return nil, err
	}
	return time.LoadLocationFromTZData(name, data)
}

var loaded sync.Map // exact name → *time.Location

// iana returns the rules for an IANA name in any case, or nil.
func iana(name string) *time.Location {
	if loc, ok := loaded.Load(name); ok {
		return loc.(*time.Location)
	}
	exact, known := namesByLowerCase()[strings.ToLower(name)]
	if known && exact != name {
		return iana(exact)
	}
	// A newer system database may hold an Area/City that ours lacks.
	if !known && (Data().Dir == "" || !strings.Contains(name, "/")) {
		return nil
	}
	loc, err := Data().read(name)
	if err != nil {
		return nil
	}
	loaded.Store(name, loc)
	return loc
}
