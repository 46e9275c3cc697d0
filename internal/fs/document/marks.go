package document

// marks are the kinds of formatting without which text would read as something that its author does not say.
type marks struct{ hidden, struck bool }

// delimiters returns what goes before and after text that is formatted so.
func (m marks) delimiters() (before, after string) {
	if m.hidden {
		before, after = "[hidden: ", "]"
	}
	if m.struck {
		before, after = before+"~~", "~~"+after
	}
	return before, after
}

// around returns text between its delimiters. Empty text stays empty.
func (m marks) around(text string) string {
	if text == "" {
		return ""
	}
	before, after := m.delimiters()
	return before + text + after
}

// A markedRun remembers the latest run of a paragraph, so that neighbours with the same marks share their delimiters.
type markedRun struct {
	marks marks
	end   int // the length of the output after it
}

func (r *markedRun) append(out []byte, m marks, text []byte) []byte {
	before, after := m.delimiters()
	if r.marks == m && r.end == len(out) {
		out = out[:len(out)-len(after)]
	} else {
		out = append(out, before...)
	}
	out = append(out, text...)
	out = append(out, after...)
	r.marks, r.end = m, len(out)
	return out
}
