package wire

import (
	"bytes"
	"encoding/json/jsontext"
	"fmt"

	"github.com/mark3labs/mcp-go/mcp"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
)

// LastWithBatches is the last revision that requires JSON-RPC batches, which mcp-go does not read.
const LastWithBatches = "2025-03-26"

// A BatchSizeError is the error for a batch that is empty or holds too many messages.
type BatchSizeError string

func (e BatchSizeError) Error() string { return string(e) }

// IsBatch reports whether input that has been through [Trim] is an array of messages.
func IsBatch(input []byte) bool { return bytes.HasPrefix(input, []byte("[")) }

// Split returns the messages in the input, as slices of it: those of a batch, which may hold
// from one to limit, or else the input itself.
func Split(input []byte, limit int) ([][]byte, error) {
	if !IsBatch(input) {
		return [][]byte{input}, nil
	}
	var messages [][]byte
	err := rawjson.Members(input, func(_ string, message jsontext.Value) error {
		if len(messages) == limit {
			return BatchSizeError(fmt.Sprintf("a batch holds at most %d", limit))
		}
		messages = append(messages, message)
		return nil
	})
	if err == nil && len(messages) == 0 {
		return nil, BatchSizeError("the batch is empty")
	}
	return messages, err
}

// A Batch holds the answers to a batch, of which there must be at least one. [WriteLine] writes it as an array.
type Batch []mcp.JSONRPCMessage

func (b Batch) encode(buffer *bytes.Buffer) {
	separator := "["
	for _, answer := range b {
		buffer.WriteString(separator)
		encode(buffer, answer)
		separator = ","
	}
	buffer.WriteString("]")
}
