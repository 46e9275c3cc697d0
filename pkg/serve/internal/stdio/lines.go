package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/serve/internal/wire"
)

// readLine returns the next line, trimmed, in memory of its own. A last line without a newline comes with io.EOF.
// A line over [wire.MaxMessage] is skipped, and the error is then a [tooLongError].
func readLine(in *bufio.Reader) ([]byte, error) {
	const maxLine = wire.MaxMessage + len("\r\n")
	var pieces [][]byte
	size := 0
	for {
		piece, err := in.ReadSlice('\n')
		size += len(piece)
		if size > maxLine && len(pieces) > 2 {
			pieces = [][]byte{pieces[0], pieces[len(pieces)-1]} // Its ends are enough to find its id.
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			pieces = append(pieces, bytes.Clone(piece))
			continue
		}
		line := slices.Concat(append(pieces, piece)...)
		if size > maxLine {
			return nil, &tooLongError{size: size, ends: line}
		}
		return wire.Trim(line), err
	}
}

// A tooLongError reports a line that was skipped, of which only the start and the end were kept.
type tooLongError struct {
	size int
	ends []byte
}

func (e *tooLongError) Error() string {
	return fmt.Sprintf("This message of %d bytes is over the limit of %d MiB. Send the content in smaller parts.", e.size, wire.MaxMessage>>20)
}

// answer returns an error with the request's id, if that stands before or after params,
// as every SDK writes it. Without the id, the client would wait for ever.
func (e *tooLongError) answer() mcp.JSONRPCError {
	const id = `"id"\s*:\s*(-?\d+|"[^"\\]*")`
	var requestID mcp.RequestId
	idAtEitherEnd := regexp.MustCompile(`^[^{]*\{[^{]*?` + id + `|` + id + `[^{}]*\}\s*$`)
	if found := idAtEitherEnd.FindSubmatch(e.ends); found != nil {
		_ = requestID.UnmarshalJSON(slices.Concat(found[1], found[2])) // If it fails, the answer has no id.
	}
	return mcp.NewJSONRPCError(requestID, mcp.INVALID_REQUEST, e.Error(), nil)
}
