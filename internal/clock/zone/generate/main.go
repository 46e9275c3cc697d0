// Command generate packs the zone package's data. scripts/time-data.sh runs it:
//
//	generate SOURCES OUT.zip
//
// SOURCES holds zoneinfo/ (compiled by zic), tzdata.zi and zone.tab from IANA,
// windowsZones.json from CLDR, and three tables from GeoNames.
package main

import (
	"archive/zip"
	"bytes"
	"encoding/json/v2"
	"io/fs"
	"log"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/internal/clock/zone"
)

var sources fs.FS

func main() {
	if len(os.Args) != 3 {
		log.Fatal("usage: generate SOURCES OUT.zip")
	}
	sources = os.DirFS(os.Args[1])
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string, data []byte) {
		w, err := archive.Create(name)
		check(err)
		_, err = w.Write(data)
		check(err)
	}
	check(fs.WalkDir(sources, "zoneinfo", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && entry.Name() != "Factory" { // a placeholder, not a place
			add(path, read(path))
		}
		return err
	}))
	current := currentNames()
	add("windows.tsv", windowsTable(current))
	files := placeTable(current)
	for _, name := range slices.Sorted(maps.Keys(files)) {
		add(name, files[name])
	}
	version := strings.Fields(string(read("tzdata.zi")))[2] // # version 2026f
	check(archive.SetComment(version))
	check(archive.Close())
	check(os.WriteFile(os.Args[2], out.Bytes(), 0o644))
}

// currentNames returns a function that turns an old name (Asia/Calcutta) into today's.
func currentNames() func(string) string {
	links := map[string]string{}
	for line := range strings.Lines(string(read("tzdata.zi"))) {
		if f := strings.Fields(line); f[0] == "L" {
			links[f[2]] = f[1]
		}
	}
	for _, row := range rows("zone.tab") {
		delete(links, row[2]) // a country's own name for a zone that it shares
	}
	return func(name string) string {
		if target, ok := links[name]; ok {
			name = target
		}
		read("zoneinfo/" + name) // it must exist
		return name
	}
}

func windowsTable(current func(string) string) []byte {
	var cldr struct {
		Supplemental struct {
			WindowsZones struct {
				MapTimezones []struct {
					MapZone struct {
						Windows   string `json:"_other"`
						IANA      string `json:"_type"`
						Territory string `json:"_territory"`
					}
				}
			}
		}
	}
	check(json.Unmarshal(read("windowsZones.json"), &cldr, json.MatchCaseInsensitiveNames(true)))
	var lines []string
	for _, entry := range cldr.Supplemental.WindowsZones.MapTimezones {
		// 001 marks the default; UTC-11 and its like are read as offsets.
		if m := entry.MapZone; m.Territory == "001" && !strings.HasPrefix(m.Windows, "UTC") {
			lines = append(lines, zone.Fold(m.Windows)+"\t"+current(m.IANA)+"\tWindows: "+m.Windows+"\t\t0\n")
		}
	}
	slices.Sort(lines)
	return []byte(strings.Join(lines, ""))
}

// rows reads a tab-separated file, leaving out comments.
func rows(name string) [][]string {
	var rows [][]string
	for line := range strings.Lines(strings.TrimPrefix(string(read(name)), "\ufeff")) {
		if !strings.HasPrefix(line, "#") {
			rows = append(rows, strings.Split(strings.TrimRight(line, "\r\n"), "\t"))
		}
	}
	return rows
}

func read(name string) []byte {
	data, err := fs.ReadFile(sources, name)
	check(err)
	return data
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}
