package rules

import (
	"fmt"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"
)

// maxBytes bounds the bytes of all the commands found, which nesting multiplies.
const maxBytes = 1 << 20

// A word is a program's name or an argument. A dynamic one is known only when the command runs.
type word struct {
	text    string
	dynamic bool
}

func isDynamic(w word) bool { return w.dynamic }

// A command is one program and its arguments, or else the reason why they are unknown.
type command struct {
	words   []word
	unknown string
}

func (c command) String() string {
	texts := make([]string, len(c.words))
	for i, w := range c.words {
		texts[i] = w.text
	}
	return strings.Join(texts, " ")
}

// A finder collects every command in a script, wherever it is nested. Each check uses a new one.
type finder struct {
	found []command
	bytes int // in all the commands so far
}

// unknown records that something will run which cannot be identified, and why.
func (f *finder) unknown(format string, args ...any) {
	f.found = append(f.found, command{unknown: fmt.Sprintf(format, args...)})
}

func (f *finder) script(source string) {
	file, err := syntax.NewParser().Parse(strings.NewReader(source), "")
	if err != nil {
		f.unknown("it does not parse (%v)", err)
		return
	}
	syntax.Walk(file, func(node syntax.Node) bool {
		switch node := node.(type) {
		case *syntax.CallExpr:
			f.command(readWords(source, node.Args))
		case *syntax.Assign:
			if node.Name != nil {
				f.assignment(node.Name.Value)
			}
		}
		return f.bytes <= maxBytes
	})
}

func (f *finder) command(words []word) {
	if f.bytes > maxBytes {
		return
	}
	for _, w := range words {
		f.bytes += len(w.text) + 1
	}
	switch {
	case f.bytes > maxBytes:
		f.unknown("it is too deeply nested")
	case len(words) == 0:
	case words[0].dynamic:
		f.unknown("the program %.200q is known only when it runs", words[0].text)
	default:
		f.found = append(f.found, command{words: words})
		f.unwrap(program(words[0].text), words[1:])
	}
}

// assignment records a variable as an unknown command if setting it can make a program run other code.
func (f *finder) assignment(name string) {
	if slices.Contains([]string{"BASH_ENV", "PROMPT_COMMAND", "PS4", "LD_PRELOAD"}, name) || strings.HasPrefix(name, "BASH_FUNC_") {
		f.unknown("it sets %s", name)
	}
}

// readWords removes the quotes from literal words, and marks all others as dynamic.
func readWords(source string, args []*syntax.Word) []word {
	words := make([]word, len(args))
	for i, arg := range args {
		words[i] = word{text: source[arg.Pos().Offset():min(int(arg.End().Offset()), len(source))], dynamic: true}
		if !isLiteral(arg.Parts, false) || syntax.SplitBraces(&syntax.Word{Parts: slices.Clone(arg.Parts)}) && words[i].text != "{}" {
			continue
		}
		// With nothing to expand, this only removes quotes and backslashes.
		if fields, err := expand.Fields(&expand.Config{}, arg); err == nil && len(fields) == 1 {
			words[i] = word{text: fields[0]}
		}
	}
	return words
}

// isLiteral reports whether a word has no variable, substitution or unquoted wildcard.
func isLiteral(parts []syntax.WordPart, quoted bool) bool {
	var unquoted strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			unquoted.WriteString(part.Value)
		case *syntax.SglQuoted:
		case *syntax.DblQuoted:
			if !isLiteral(part.Parts, true) {
				return false
			}
		default:
			return false
		}
	}
	return quoted || !pattern.HasMeta(unquoted.String(), 0)
}

func parsePrefixes(texts []string) ([]prefix, error) {
	prefixes := make([]prefix, len(texts))
	for i, text := range texts {
		var args []*syntax.Word
		for arg, err := range syntax.NewParser().WordsSeq(strings.NewReader(text)) {
			if err != nil {
				return nil, fmt.Errorf("the command rule %q does not parse (%w): give one command's first words, such as \"git push\"", text, err)
			}
			args = append(args, arg)
		}
		if len(args) == 0 {
			return nil, fmt.Errorf("the command rule %q is empty: give a command's first words, such as \"git push\"", text)
		}
		for _, w := range readWords(text, args) {
			if w.dynamic {
				return nil, fmt.Errorf("the command rule %q has a wildcard or variable: a rule is a plain prefix, such as \"git push\"", text)
			}
			prefixes[i] = append(prefixes[i], w.text)
		}
	}
	return prefixes, nil
}
