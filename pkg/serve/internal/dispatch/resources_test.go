package dispatch

import (
	"net/url"
	"strings"
	"testing"

	"github.com/mark3labs/mcp-go/mcp"
)

// FuzzWellFormed holds that any path reaches the template's handler, and means there what it did before.
func FuzzWellFormed(f *testing.F) {
	for _, path := range []string{"a b", "日本", "100%", "a%20b", "a%20b%", "[1],x|y", "?#", "\xff\x00\n"} {
		f.Add(path)
	}
	template := mcp.NewResourceTemplate("file:///{+path}", "file").URITemplate
	f.Fuzz(func(t *testing.T, path string) {
		want, err := url.PathUnescape(path)
		if err != nil {
			want = path
		}
		uri := wellFormed("file:///" + path)
		got, _ := url.PathUnescape(strings.TrimPrefix(uri, "file:///"))
		if got != want || !template.Regexp().MatchString(uri) || template.Match(uri) == nil {
			t.Errorf("%q became %q, which means %q or fits no template", path, uri, got)
		}
	})
}
