package text

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"io"
	"math"
	"strconv"
)

// Tail returns the text's last w.Lines lines, or as many of the last as fit.
// skipped is how many of the lines asked for come before the page.
//
// It reads only the end, unless it must number the page or say what was left
// out: then it counts the lines, and only then is the page's From set.
func (s *Source) Tail(ctx context.Context, w Window) (page Page, skipped int, err error) {
	raw, whole, err := s.end(w)
	if err != nil {
		return Page{}, 0, err
	}
	if last, count := lastLines(raw, w.Lines, w.Budget, 0); !w.Numbered && (count == w.Lines || whole && len(last) == len(raw)) {
		shown, _, invalid := fit(last, Start, w)
		return s.page(shown, invalid, Position{}), 0, nil
	}
	end, err := scan(ctx, bufio.NewReaderSize(s.reader(0), scanSize), Start, Position{Line: math.MaxInt})
	if !errors.Is(err, io.EOF) {
		return Page{}, 0, err
	}
	total, numberSize := end.linesBegun(), 0
	if w.Numbered {
		numberSize = len(strconv.Itoa(total)) + 1
	}
	last, count := lastLines(raw, w.Lines, w.Budget, numberSize)
	w.From = Position{Line: max(total-max(count, 1)+1, 1)}
	skipped = max(min(w.Lines, total)-max(count, 1), 0)
	if count == 0 { // the last line fits on no page, so it is read like any other such line
		page, err = s.Read(ctx, w)
		return page, skipped, err
	}
	shown, _, invalid := fit(last, w.From, w)
	return s.page(shown, invalid, w.From), skipped, nil
}

// end returns whole lines from the end of the text: all that the window could show, and maybe more.
func (s *Source) end(w Window) (raw []byte, whole bool, err error) {
	size := s.size - int64(len(s.Encoding.BOM))
	for length := int64(HeadSize); ; length *= 2 {
		skip := max(size-length, 0) &^ 1 // UTF-16 comes in pairs
		raw, err = io.ReadAll(s.reader(skip))
		if err != nil || skip == 0 {
			return raw, true, err
		}
		_, lines, _ := bytes.Cut(raw, newline) // every encoding is back in step after a newline
		if len(raw) > w.Budget+HeadSize || bytes.Count(lines, newline) >= w.Lines {
			return lines, false, nil
		}
	}
}

// lastLines returns at most limit lines from the end of raw that fit the budget, when each costs extra bytes more.
func lastLines(raw []byte, limit, budget, extra int) (last []byte, count int) {
	start := len(raw)
	var shown []byte
	for ; start > 0 && count < limit; count++ {
		line := raw[bytes.LastIndexByte(raw[:start-1], '\n')+1 : start]
		shown, _, _ = appendValid(shown[:0], line, math.MaxInt)
		budget -= len(shown) + extra
		if budget < 0 {
			break
		}
		start -= len(line)
	}
	return raw[start:], count
}
