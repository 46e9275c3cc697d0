#!/bin/sh
# Regenerates the data that mcp-time embeds, from the newest release of each source.
# Needs Debian or Ubuntu with current package lists, zic, npm, and a Python with
# the package "holidays", 0.97 or later (name it in PYTHON if it is not python3).
set -eu
repo=$(cd "$(dirname "$0")/.." && pwd)
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"

apt-get download tzdata libtimezonemap-data unicode-cldr-core
for package in ./*.deb; do dpkg -x "$package" debian; done
cp debian/usr/share/zoneinfo/tzdata.zi debian/usr/share/zoneinfo/zone.tab debian/usr/share/libtimezonemap/ui/*.txt .
# Fat files list every change up to 2037, which Go looks up faster than it applies a rule.
PATH=$PATH:/usr/sbin zic -b fat -d zoneinfo tzdata.zi
tar -xzf "$(npm pack --silent cldr-core)" --strip-components 2 package/supplemental/windowsZones.json

cd "$repo"
go run ./internal/clock/zone/generate "$work" internal/clock/zone/data.zip
"${PYTHON:-python3}" scripts/time-holidays.py "$work/debian/usr/share/unicode/cldr/common" internal/clock/workday/data.zip
