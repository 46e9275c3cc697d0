package reading

import (
	"path/filepath"
	"strings"

	"github.com/gabriel-vasile/mimetype"
)

// MaxBlob is the most bytes of a file that go into one message. The TypeScript client
// drops the connection at a message of 10 MiB, and a blob grows by a third in base64.
const MaxBlob = 7 << 20

// MediaTypeOf returns the type of a file's content. It goes by the name only to tell
// one kind of text from another, and for sound that starts with long tags.
func MediaTypeOf(name string, content []byte) string {
	detected, _, _ := strings.Cut(mimetype.Detect(content).String(), ";")
	byName, namesText := MediaTypeByName(name)
	isText := strings.HasPrefix(detected, "text/")
	vague := isText || detected == "application/octet-stream"
	if isText && namesText || vague && strings.HasPrefix(byName, "audio/") {
		return byName
	}
	return detected
}

// MediaTypeByName returns the type that a name suggests, or "". It does not ask package mime,
// whose answers vary with the machine and take .ts for video and .mod for music.
func MediaTypeByName(name string) (mediaType string, isText bool) {
	extension := strings.ToLower(filepath.Ext(name))
	if mediaType, ok := textTypes[extension]; ok {
		return mediaType, true
	}
	return binaryTypes[extension], false
}

var textTypes = map[string]string{
	".txt": "text/plain", ".log": "text/plain",
	".md": "text/markdown", ".markdown": "text/markdown",
	".csv": "text/csv", ".tsv": "text/tab-separated-values",
	".html": "text/html", ".htm": "text/html", ".css": "text/css", ".svg": "image/svg+xml",
	".js": "text/javascript", ".mjs": "text/javascript", ".cjs": "text/javascript", ".jsx": "text/javascript",
	".ts": "text/x-typescript", ".mts": "text/x-typescript", ".cts": "text/x-typescript", ".tsx": "text/x-typescript",
	".c": "text/x-c", ".h": "text/x-c", ".cc": "text/x-c++", ".cpp": "text/x-c++", ".hpp": "text/x-c++",
	".go": "text/x-go", ".java": "text/x-java", ".rs": "text/x-rust", ".swift": "text/x-swift",
	".lua": "text/x-lua", ".php": "text/x-php", ".py": "text/x-python", ".rb": "text/x-ruby",
	".sh": "text/x-shellscript", ".bash": "text/x-shellscript",
	".json": "application/json", ".xml": "application/xml", ".sql": "application/sql",
	".toml": "application/toml", ".yaml": "application/yaml", ".yml": "application/yaml",
}

var binaryTypes = map[string]string{
	".png": "image/png", ".gif": "image/gif", ".webp": "image/webp", ".bmp": "image/bmp",
	".jpg": "image/jpeg", ".jpeg": "image/jpeg", ".tif": "image/tiff", ".tiff": "image/tiff",
	".mp3": "audio/mpeg", ".wav": "audio/wav", ".ogg": "audio/ogg", ".flac": "audio/flac",
	".pdf": "application/pdf", ".zip": "application/zip",
}
