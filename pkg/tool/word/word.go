// Package word moves a cut in a long line out of the middle of a word. A token
// or a URL then reaches a reader whole, and --redact can recognise it.
package word

import "strings"

// Start moves a cut back to the start of the word that it splits, if that is within reach.
func Start[Text string | []byte](text Text, cut, reach int) int {
	return boundary(text, cut, reach, -1)
}

// End moves a cut forward to the end of the word that it splits, if that is within reach.
func End[Text string | []byte](text Text, cut, reach int) int {
	return boundary(text, cut, reach, 1)
}

func boundary[Text string | []byte](text Text, cut, reach, step int) int {
	for moved := range reach + 1 {
		if at := cut + moved*step; at <= 0 || at >= len(text) || !inWord(text[at-1]) || !inWord(text[at]) {
			return at
		}
	}
	return cut
}

// inWord takes only ASCII, so that a cut never moves into a character.
func inWord(b byte) bool { return ' ' < b && b <= '~' && strings.IndexByte(`"',;<>()[]{}`, b) < 0 }
