package grep

import (
	"cmp"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// perlClasses give \d, \s and \w the members that Unicode's guidelines for regular expressions
// (UTS #18) and ripgrep give them. In package regexp they hold only ASCII.
var perlClasses = map[string]string{
	`\d`: `\p{Nd}`,
	`\s`: `\t-\r\x{85}\pZ`,
	// The ranges are the two joiners, and the letters in circles and squares.
	`\w`: `\x{200c}-\x{200d}\x{24b6}-\x{24e9}\x{1f130}-\x{1f149}\x{1f150}-\x{1f169}\x{1f170}-\x{1f189}\pL\pM\p{Nd}\p{Nl}\p{Pc}`,
}

// rangesOf returns the first and last character of each range in a valid class.
func rangesOf(class string) []rune {
	parsed, err := syntax.Parse(class, syntax.Perl)
	if err != nil {
		panic(err)
	}
	return parsed.Rune
}

var wordClass = sync.OnceValue(func() *syntax.Inst {
	return &syntax.Inst{Op: syntax.InstRune, Rune: rangesOf("[" + perlClasses[`\w`] + "]")}
})

// asciiProxy returns an ASCII character that \b, \B, ^ and $ must treat as they do r.
func asciiProxy(r rune) rune {
	switch {
	case r < utf8.RuneSelf:
		return r
	case wordClass().MatchRune(r):
		return 'a'
	}
	return ' '
}

// patternTokens finds quoted text, escapes, classes, and letters with their accents.
var patternTokens = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?s)\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\^?[a-z]+:\]|\\.|[^\]])*\]|\pL\pM*`)
})

var escapes = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)\\.`) })

// withUnicode rewrites a valid pattern so that its Perl classes know every
// script, and its accented letters match whether composed or decomposed.
func withUnicode(pattern string) string {
	return patternTokens().ReplaceAllStringFunc(pattern, func(token string) string {
		quoted, isQuoted := strings.CutPrefix(token, `\Q`)
		switch {
		case isQuoted:
			return withUnicode(regexp.QuoteMeta(strings.TrimSuffix(quoted, `\E`)))
		case token[0] == '[':
			return escapes().ReplaceAllStringFunc(token, classMembers)
		case perlClasses[token] != "":
			return "[" + perlClasses[token] + "]"
		case perlClasses[strings.ToLower(token)] != "":
			return "[^" + perlClasses[strings.ToLower(token)] + "]"
		}
		return inEitherForm(token)
	})
}

// negatedClasses spell out \D, \S and \W, since a class cannot be negated between brackets.
var negatedClasses = sync.OnceValue(func() map[string]string {
	classes := map[string]string{}
	for escape, members := range perlClasses {
		var others strings.Builder
		for bounds := range slices.Chunk(rangesOf("[^"+members+"]"), 2) {
			fmt.Fprintf(&others, `\x{%x}-\x{%x}`, bounds[0], bounds[1])
		}
		classes[strings.ToUpper(escape)] = others.String()
	}
	return classes
})

// classMembers returns what stands for an escape between brackets.
func classMembers(escape string) string {
	if strings.ContainsAny(escape, "DSW") {
		return negatedClasses()[escape]
	}
	return cmp.Or(perlClasses[escape], escape)
}

// inEitherForm returns a pattern that matches a letter whether its accents are composed or not.
func inEitherForm(letter string) string {
	decomposed := norm.NFD.String(letter)
	forms := slices.Compact([]string{norm.NFC.String(letter), letter, decomposed})
	if len(forms) == 1 || !strings.ContainsFunc(decomposed, unicode.IsMark) {
		return letter
	}
	return "(?:" + strings.Join(forms, "|") + ")"
}

func hasWordBoundary(program *syntax.Prog) bool {
	return slices.ContainsFunc(program.Inst, func(inst syntax.Inst) bool {
		return inst.Op == syntax.InstEmptyWidth && syntax.EmptyOp(inst.Arg)&(syntax.EmptyWordBoundary|syntax.EmptyNoWordBoundary) != 0
	})
}
