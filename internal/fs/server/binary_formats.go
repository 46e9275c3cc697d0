package server

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/mcptrio/mcptrio/pkg/tool"
)

// binaryFormats lists the extensions of files that are never text, with what to write in their place.
// An extension that a text format also has, such as .ts, .key, .obj, .dot, .pot, .pub or .msg, does not belong here.
var binaryFormats = []struct{ extensions, advice string }{
	{"pdf xps oxps djvu epub mobi azw3", "Write .html or .md instead; a browser can print HTML to PDF"},
	{"doc docx docm dotx dotm odt ott pages wpd", "Write .html, .rtf or .md instead; word processors open the first two"},
	{"xls xlsx xlsm xlsb xlt xltx xltm ods ots numbers", "Write .csv instead, which spreadsheet programs open"},
	{"ppt pptx pptm pps ppsx ppsm potx potm odp otp", "Write the slides as .html or .md instead"},
	{"png apng jpg jpeg jfif jxl gif webp avif heic heif bmp tif tiff ico icns psd xcf odg vsd vsdx", "To draw a picture, write .svg instead"},
	{"zip 7z rar tar gz tgz bz2 tbz2 xz txz zst lz4 cab jar war whl apk deb rpm dmg iso msi", "Write the files into a folder instead"},
	{"sqlite sqlite3 mdb accdb odb parquet", "Write .csv or .sql instead"},
	{"exe dll dylib class pyc wasm", "Write the source code instead"},
	{"mp3 m4a aac wav aiff flac ogg opus wma mid midi mp4 m4v mov avi mkv webm wmv mpg mpeg ttf otf woff woff2", "It takes another program to make one"},
}

// binaryFormat returns a path's extension and the advice for it, if it is that of a binary format.
func binaryFormat(path string) (extension, advice string) {
	extension = strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
	for _, format := range binaryFormats {
		if slices.Contains(strings.Fields(format.extensions), extension) {
			return extension, format.advice
		}
	}
	return "", ""
}

// checkTextFormat refuses to start a file with text if its name promises a binary format.
func checkTextFormat(path, content string) error {
	extension, advice := binaryFormat(path)
	isPDFSource := extension == "pdf" && strings.HasPrefix(content, "%PDF-")
	if extension == "" || content == "" || isPDFSource {
		return nil
	}
	return fmt.Errorf(".%s is a binary format, and no program would open text under that name. %s", extension, advice)
}

// noteNotConverted warns a caller who may hope that a new name gives a file a new format.
func noteNotConverted(result *tool.Result, source, destination string) {
	extension, _ := binaryFormat(destination)
	if extension != "" && !strings.EqualFold(filepath.Ext(source), filepath.Ext(destination)) {
		result.Notef("The content is as it was: a new name does not convert it to .%s.", extension)
	}
}
