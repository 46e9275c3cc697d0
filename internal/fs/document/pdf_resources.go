package document

import (
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/ledongthuc/pdf"
)

// resources are what a page or form draws by name. The library parses an object again at
// each look-up, and many programs list every picture of every page in one, so it is kept here.
type resources struct{ fonts, forms func() pdf.Value }

func newResources(dictionary pdf.Value) *resources {
	return &resources{
		fonts: sync.OnceValue(func() pdf.Value { return dictionary.Key("Font") }),
		forms: sync.OnceValue(func() pdf.Value { return dictionary.Key("XObject") }),
	}
}

func (f *pdfFile) resourcesOf(node pdf.Value, inherited *resources) *resources {
	if !slices.Contains(node.Keys(), "Resources") {
		return inherited
	}
	id := resourcesID(node)
	if known := f.resources[id]; known != nil {
		return known
	}
	dictionary := node.Key("Resources")
	if dictionary.IsNull() {
		return inherited
	}
	own := newResources(dictionary)
	if id != "" {
		f.resources[id] = own
	}
	return own
}

var resourcesReference = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`/Resources \d+ \d+ R`) })

// resourcesID names the object that holds a node's resources, or is empty. The library tells that only in print.
func resourcesID(node pdf.Value) string {
	printed := node.String()
	if strings.Count(printed, "/Resources ") > 1 { // an inner dictionary has some too
		return ""
	}
	return resourcesReference().FindString(printed)
}
