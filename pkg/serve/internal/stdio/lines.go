package stdio

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"

	"github.com/mark3labs/mcp-go/mcp"
)

// A lineReader splits input into messages of at most MaxMessage bytes.
type lineReader struct{ in *bufio.Reader }

func newLineReader(in io.Reader) *lineReader { return &lineReader{bufio.NewReaderSize(in, 64<<10)} }

func (r *lineReader) hasMore() bool { return r.in.Buffered() > 0 }

// next returns a line that is the caller's to keep, without its byte order mark or surrounding space.
func (r *lineReader) next() ([]byte, error) {
	var pieces [][]byte
	for size := 0; ; {
		piece, err := r.in.ReadSlice('\n')
		if size += len(piece); size > MaxMessage+len("\r\n") && len(pieces) > 2 {
			pieces = [][]byte{pieces[0], pieces[len(pieces)-1]} // its ends are enough to find its id
		}
		if errors.Is(err, bufio.ErrBufferFull) {
			pieces = append(pieces, bytes.Clone(piece))
			continue
		}
		line := slices.Concat(append(pieces, piece)...)
		if size > MaxMessage+len("\r\n") {
			return nil, &tooLongError{size: size, ends: line}
		}
		return bytes.TrimSpace(bytes.TrimPrefix(line, []byte("\ufeff"))), err
	}
}

type tooLongError struct {
	size int
	ends []byte
}

func (e *tooLongError) Error() string {
	return fmt.Sprintf("This message of %d bytes is over the limit of %d MiB. Send the content in smaller parts.", e.size, MaxMessage>>20)
}

// response answers with the request's id if it stands before or after params,
// as every SDK writes it. Without the id, the client would wait for ever.
func (e *tooLongError) response() mcp.JSONRPCError {
	const id = `"id"\s*:\s*(-?\d+|"[^"\\]*")`
	var requestID mcp.RequestId
	if found := regexp.MustCompile(`^[^{]*\{[^{]*?` + id + `|` + id + `[^{}]*\}\s*$`).FindSubmatch(e.ends); found != nil {
		_ = requestID.UnmarshalJSON(slices.Concat(found[1], found[2])) // if it fails, the answer has no id
	}
	return mcp.NewJSONRPCError(requestID, mcp.INVALID_REQUEST, e.Error(), nil)
}
