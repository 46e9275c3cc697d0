"""Writes mcp-time's holiday tables from the Python package `holidays`.

Run by time-data.sh as: time-holidays.py CLDR OUT.zip
CLDR is the folder "common" of Unicode CLDR, which has the English names of countries and regions.
The archive holds one JSON file a country, read by internal/clock/workday/data.go.
"""

import json
import re
import sys
import warnings
import zipfile
from collections import defaultdict
from datetime import date, timedelta
from xml.etree import ElementTree

import holidays
from holidays.registry import COUNTRIES

FIRST, LAST = 1980, 2060
# Where the days on which offices close are more than the package's default.
CATEGORIES = {"HK": ("public", "optional"), "SE": ("public", "de_facto")}
NATIONAL_CATEGORIES = {"CA": ("government",)}

# Names in common use, or in GeoNames' table of cities, that both the package and CLDR lack.
OTHER_NAMES = {
    "AE": ["UAE"],
    "CD": ["DRC", "Democratic Republic of the Congo"],
    "DE": ["Deutschland"],
    "GB": ["Great Britain", "Britain"],
    "IE": ["Republic of Ireland"],
    "KR": ["Korea", "Republic of Korea"],
    "MM": ["Burma"],
    "NL": ["Holland"],
    "RU": ["Russian Federation"],
    "US": ["United States of America", "America"],
    "AU-NSW": ["NSW"],
    "CA-NL": ["Newfoundland"],
    "CH-BS": ["Basel-City"],
    "CL-LI": ["O'Higgins"],
    "DE-MV": ["Mecklenburg-Western Pomerania"],
    "ES-CL": ["Castille and León"],
    "ES-CM": ["Castille-La Mancha"],
    "ES-NC": ["Navarre"],
    "ES-VC": ["Valencia"],
    "US-WA": ["Washington State"],
}

# Dates that release 0.97 lacks or has wrong, each with its source. None takes a date away.
CORRECTIONS = {
    # npm's date-holidays 3.39, and the package's own dates for Saudi Arabia.
    "AE": {"2025-06-03": None, "2025-06-04": None, "2025-06-05": "Arafat Day", "2025-06-06": "Eid al-Adha"}
    | {"2025-06-07": "Eid al-Adha Holiday", "2025-06-08": "Eid al-Adha Holiday"},
    # The package's release 0.102.
    "ID": {"2026-03-20": None, "2026-03-21": "Eid al-Fitr", "2026-03-22": "Eid al-Fitr Second Day"},
    "SG": {"2027-03-09": None, "2027-03-10": "Eid al-Fitr"},
    # Decrees 1466 of 2025 and 1187 of 2026, as github.com/xmlcalendar/data and others record them.
    "RU": dict.fromkeys(["2026-01-09", "2026-12-31", "2027-02-22", "2027-11-05", "2027-12-31"], "Day off"),
}
MAKEUP_DAYS = {"RU": [date(2027, 2, 20)]}


def corrected(code, region, years):
    cal = calendar(code, region, years)
    for day, name in CORRECTIONS.get(code, {}).items():
        cal.pop(day, "")
        if name:
            cal[day] = name
    since_2026 = [year for year in years if year >= 2026]
    if code == "CO":  # release 0.102: the Monday from 9 July on
        for day in (date(year, 7, 9) for year in since_2026):
            cal.setdefault(day + timedelta(-day.weekday() % 7), "Our Lady of Chiquinquirá")
    if code == "IN":  # release 0.102 has these nationwide
        for day, names in calendar(code, "", years, ("optional",)).items():
            for name in {"Holi", "Ram Navami"}.intersection(names.split("; ")):
                cal.setdefault(day, name)
        for year in years:
            if year >= 2025:  # the years compared
                cal.setdefault(date(year, 4, 14), "Dr. B. R. Ambedkar's Jayanti")
    if code == "KR":  # github.com/vacanza/holidays/pull/3728
        for year in since_2026:
            cal.setdefault(date(year, 5, 1), "Labor Day")
            observe_on_monday(cal, date(year, 5, 1))
            observe_on_monday(cal, date(year, 7, 17))
    if code == "RU":  # article 112 of the Labour Code, for the years after the package's last decree
        last_decree = max(day.year for day in cal.weekend_workdays)
        for day in [day for day in cal if day.year > last_decree and day.month > 1]:
            observe_on_monday(cal, day)
    if code == "VN":  # npm's date-holidays 3.39
        for year in since_2026:
            cal.setdefault(date(year, 11, 24), "Vietnam Culture Day")
    cal.weekend_workdays.update(MAKEUP_DAYS.get(code, []))
    return cal


def observe_on_monday(cal, day):
    if day.weekday() >= 5:
        cal.setdefault(day + timedelta(7 - day.weekday()), cal[day] + " (observed)")


def calendar(code, region, years, categories=None):
    country = getattr(holidays, code)
    categories = categories or CATEGORIES.get(code) or (None if region else NATIONAL_CATEGORIES.get(code))
    options = {"include_sundays": False} if code == "SE" else {}
    return country(subdiv=region or None, years=years, language="en_US", categories=categories, expand=False, **options)


def covered_years(code):
    """The years around today for which the package has all of a country's holidays."""
    probe = calendar(code, "", [])
    years = []
    for year in range(max(FIRST, probe.start_year), min(LAST, probe.end_year) + 1):
        with warnings.catch_warnings(record=True) as raised:
            warnings.simplefilter("always")
            calendar(code, "", [year])
        if not raised:
            years.append(year)
    # A table of lunar dates can end without a warning: its holidays just stop.
    last_seen = defaultdict(set)
    for day, names in calendar(code, "", years).items():
        for name in names.split("; "):
            if "observed" not in name:
                last_seen[re.sub(r" \(estimated\)", "", name)].add(day.year)
    now = date.today().year
    for seen in last_seen.values():
        if max(seen) >= now and max(seen) < years[-1] - 5 and set(range(now - 3, max(seen) + 1)) <= seen:
            years = [year for year in years if year <= max(seen)]
    return years


def weekends(cal, years):
    """Each change of the weekly days off, with Sunday as 0."""
    changes = []
    day = date(years[0], 1, 1)
    while day.year <= years[-1]:
        days = [(d + 1) % 7 for d in sorted(cal._get_weekend(day))]
        if not changes or changes[-1]["days"] != days:
            changes.append({"from": day_number(day), "days": days})
        day += timedelta(1)
    return changes


def day_number(day):
    return (day - date(1970, 1, 1)).days


def series(where, everywhere):
    """Groups dates by name and regions, as steps from one to the next, which compress well."""
    grouped = defaultdict(list)
    for (day, name), regions in sorted(where.items()):
        grouped[name, () if regions == everywhere else tuple(sorted(regions))].append(day_number(day))
    return [
        {"name": name, "in": regions, "steps": [b - a for a, b in zip([0] + days, days)]}
        for (name, regions), days in sorted(grouped.items())
    ]


def english_names(cldr):
    """The names of each country and region, by its ISO 3166 code without the dash: DE, DEBY."""
    names = defaultdict(list)
    for file, tag in ("main", "territory"), ("subdivisions", "subdivision"):
        for element in ElementTree.parse(f"{cldr}/{file}/en.xml").iter(tag):
            names[element.get("type").upper()].append(element.text.replace("&", "and"))
    for code, others in OTHER_NAMES.items():
        names[code.replace("-", "")] += others
    return names


def region_names(code, english):
    probe = calendar(code, "", [])
    regions = {region: [] for region in probe.subdivisions}
    for alias, region in probe.subdivisions_aliases.items():
        regions[region].append(alias)
    return {region: list(dict.fromkeys(names + english[code + region])) for region, names in regions.items()}


def country_table(code, years, regions):
    calendars = {region: corrected(code, region, years) for region in ["", *regions]}
    # A day that every region takes off is a national day off.
    if len(regions) > 1:
        first = calendars[next(iter(regions))]
        for day in first:
            if day not in calendars[""] and all(day in calendars[region] for region in regions):
                calendars[""][day] = first[day]

    off, worked = defaultdict(set), defaultdict(set)
    for region, cal in calendars.items():
        for day in cal:
            for name in cal.get_list(day):
                if day.year in years:
                    off[day, name].add(region)
        for day in cal.weekend_workdays:
            if day.year in years:
                worked[day, "Make-up workday"].add(region)
    weeks = {region: weekends(cal, years) for region, cal in calendars.items()}
    return {
        "first": years[0],
        "last": years[-1],
        "regions": regions,
        "weekends": {region: week for region, week in weeks.items() if not region or week != weeks[""]},
        "holidays": series(off, set(calendars)),
        "workdays": series(worked, set(calendars)),
    }


def main():
    english = english_names(sys.argv[1])
    index, all_regions = {}, {}
    with zipfile.ZipFile(sys.argv[2], "w") as archive:

        def add(name, value):
            text = json.dumps(value, ensure_ascii=False, separators=(",", ":"))
            archive.writestr(zipfile.ZipInfo(name), text, zipfile.ZIP_DEFLATED, 9)

        for module, (_, code, *aliases) in sorted(COUNTRIES.items()):
            index[code] = [module.replace("_", " ").title(), *aliases, *english[code]]
            if code != "CN":  # see china.go
                regions = region_names(code, english)
                add(code, country_table(code, covered_years(code), regions))
                for region, names in regions.items():
                    # A short code means little without its country.
                    all_regions[f"{code}-{region}"] = [n for n in names if not n.isupper() or n in english[code + region]]
        add("index", index)
        add("regions", all_regions)
        archive.comment = f"holidays {holidays.__version__}".encode()


main()
