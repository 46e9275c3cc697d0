package tool

import (
	"fmt"
	"slices"
	"strings"
)

// Groups returns the names besides its own by which --tools selects the tool.
func (t Tool) Groups() []string {
	groups := []string{"write"}
	if t.Hints.ReadOnly {
		groups[0] = "read"
	}
	if t.Group != "" {
		groups = append(groups, t.Group)
	}
	return groups
}

// Select returns the tools that have one of the names or belong to a group of that name. No names selects all.
func Select(tools []Tool, names []string) ([]Tool, error) {
	if len(names) == 0 {
		return tools, nil
	}
	var selected []Tool
	var known []string
	for _, t := range tools {
		own := append(t.Groups(), t.Name)
		if slices.ContainsFunc(names, func(name string) bool { return slices.Contains(own, strings.TrimSpace(name)) }) {
			selected = append(selected, t)
		}
		known = append(known, own...)
	}
	for _, name := range names {
		if !slices.Contains(known, strings.TrimSpace(name)) {
			return nil, fmt.Errorf("there is no tool or group %q. %s", name, Suggest(name, slices.Compact(slices.Sorted(slices.Values(known)))))
		}
	}
	return selected, nil
}

// Withhold takes the tools that match off the offer, and gives the reason to whoever calls one.
func Withhold(tools []Tool, why string, matches func(Tool) bool) {
	for i, t := range tools {
		if t.Withheld == "" && matches(t) {
			tools[i].Withheld = why
		}
	}
}
