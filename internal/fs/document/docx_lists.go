package document

import (
	"cmp"
	"strconv"
	"strings"
)

// prefix returns the marks of a heading or a list item, from a paragraph's properties or else its style's.
func (w *docxFile) prefix(properties element) string {
	style := w.styles[properties.value("pStyle")]
	inherited, name := style.child("pPr"), strings.ToLower(style.value("name")) // built-in names are English in every locale
	level, _ := strconv.Atoi(strings.TrimPrefix(name, "heading "))
	if outline, err := strconv.Atoi(cmp.Or(properties.value("outlineLvl"), inherited.value("outlineLvl"))); err == nil {
		level = outline + 1
	} else if name == "title" {
		level = 1
	}
	list, inheritedList := properties.child("numPr"), inherited.child("numPr")
	depth, _ := strconv.Atoi(cmp.Or(list.value("ilvl"), inheritedList.value("ilvl")))
	depth = min(max(depth, 0), 8)
	label := w.label(cmp.Or(list.value("numId"), inheritedList.value("numId")), depth)
	if level >= 1 && level <= 9 {
		return strings.Repeat("#", level) + " " + label
	} else if label == "" {
		return ""
	}
	return strings.Repeat("  ", depth) + label
}

// label counts a list item and returns its number or bullet.
func (w *docxFile) label(list string, depth int) string {
	if list == "" {
		return ""
	}
	own := w.lists[list]
	levels := w.listFormats[own.value("abstractNumId")].byID("lvl", "ilvl")
	overrides := own.byID("lvlOverride", "ilvl")
	level := func(i int) element {
		if override := overrides[strconv.Itoa(i)]; override.has("lvl") {
			return override.child("lvl")
		}
		return levels[strconv.Itoa(i)]
	}
	switch level(depth).value("numFmt") {
	case "", "none":
		return ""
	case "bullet":
		return "- "
	}
	counts := cmp.Or(w.counts[list], new([9]int))
	w.counts[list] = counts
	counts[depth]++
	clear(counts[depth+1:])
	label := level(depth).value("lvlText")
	for i := range depth + 1 {
		start, _ := strconv.Atoi(cmp.Or(overrides[strconv.Itoa(i)].value("startOverride"), level(i).value("start")))
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(i+1), numeral(start+max(counts[i]-1, 0), level(i).value("numFmt")))
	}
	return label + " "
}

// numeral writes a number in one of Word's formats, such as lowerLetter or upperRoman.
func numeral(n int, format string) string {
	text := strconv.Itoa(n)
	switch {
	case strings.HasSuffix(format, "Letter") && n >= 1 && n <= 26:
		text = string(rune('a' + n - 1))
	case strings.HasSuffix(format, "Roman") && n >= 1 && n < 40:
		text = strings.Repeat("x", n/10) + []string{"", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix"}[n%10]
	}
	if strings.HasPrefix(format, "upper") {
		return strings.ToUpper(text)
	}
	return text
}
