package tool

import (
	"encoding/json/jsontext"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// isIgnorable reports whether an argument that a tool does not declare cannot change what the call means.
// The key is the name as [MatchKey] gives it.
func isIgnorable(key string, value jsontext.Value) bool {
	switch key {
	case "waitforprevious": // Gemini CLI adds it to every call.
		return true
	case "toolcallid", "sessionid", "chatinput": // n8n adds these.
		return true
	case "action": // n8n's chat adds it with this one value.
		return string(value) == `"sendMessage"`
	case "randomstring": // Cursor gives it to a tool that has no arguments.
		return true
	}
	return false
}

// synonyms lists, for an argument's name, what other tools call the same thing. Models bring those names with them.
// A synonym is suggested and never accepted, because the other tool's value may mean something slightly different.
var synonyms = map[string]string{
	"path":            "file filename dir directory folder root cwd target",
	"paths":           "files filenames",
	"source":          "src from oldpath path",
	"destination":     "dst to target newpath newname",
	"content":         "text data body filetext",
	"oldText":         "oldstring oldstr search find",
	"newText":         "newstring newstr replace replacement",
	"offset":          "start startline linestart fromline firstline line startindex skip",
	"limit":           "lines numlines maxlines linecount length count",
	"pattern":         "query regex regexp search find text name glob",
	"glob":            "include includes includepattern filepattern filter files type filetype extension",
	"excludePatterns": "ignore ignorepatterns excludes",
	"ignoreCase":      "i caseinsensitive",
	"literal":         "fixedstrings",
	"context":         "a b c before after",
	"depth":           "level levels",
	"dryRun":          "preview simulate",
	"encoding":        "charset",
	"command":         "cmd script code args",
	"workdir":         "cwd dir directory workingdirectory workingdir folder path",
	"stdin":           "input",
	"input":           "stdin text chars data",
	"tty":             "pty terminal interactive",
	"job_id":          "id pid shellid processid",
	"timezone":        "tz zone location city",
	"timezones":       "tz zones locations cities",
	"source_timezone": "from fromtimezone fromtz sourcetz",
	"target_timezone": "to totimezone totz targettz",
	"time":            "date",
	"start":           "from",
	"end":             "to until",
	"query":           "city location name",
	"rule":            "cron expression schedule",
	"count":           "limit",
}

// meantBy returns the choice that an unknown argument's name stands for, or "".
func meantBy(name string, choices []string) string {
	key := MatchKey(name)
	for _, choice := range choices {
		if slices.Contains(strings.Fields(synonyms[choice]), key) {
			return choice
		}
	}
	return nearest(name, choices)
}

// refuseUnknown names the first few unknown arguments, each with the absent one that it may stand for.
func (s *shape) refuseUnknown(path string, names []string, given []bool) error {
	const maxNamed = 5
	if len(s.fields) == 0 {
		return fmt.Errorf("unknown argument '%s'; this tool takes none", brief([]byte(names[0])))
	}
	var absent, missing, all []string
	for i, field := range s.fields {
		if !given[i] {
			absent = append(absent, field.Name)
		}
		if !given[i] && field.Required {
			missing = append(missing, field.Name)
		}
		all = append(all, field.Name)
		if items := field.shape.items; items != nil && items.fields != nil { // the name may belong in there
			all[i] += "[" + items.String() + "]"
		}
	}
	var message strings.Builder
	opening := "unknown"
	for _, name := range names[:min(len(names), maxNamed)] {
		fmt.Fprintf(&message, "%s argument '%s'. ", opening, path+brief([]byte(name)))
		opening = "Unknown"
		if meant := meantBy(name, absent); meant != "" {
			fmt.Fprintf(&message, "Did you mean '%s'? ", meant)
			missing = slices.DeleteFunc(missing, func(name string) bool { return name == meant })
		}
	}
	if len(missing) > 0 {
		fmt.Fprintf(&message, "Required and missing: %s. ", strings.Join(missing, ", "))
	}
	return errors.New(message.String() + "The arguments are: " + strings.Join(all, ", "))
}
