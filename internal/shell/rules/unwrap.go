package rules

import (
	"slices"
	"strings"
)

// A wrapper is a program that runs the command in its later arguments.
type wrapper struct {
	valued   string // its options that take the next word as their value
	operands int    // words between its options and the command
}

var wrappers = map[string]wrapper{
	"builtin": {},
	"busybox": {},
	"chroot":  {operands: 1},
	"command": {},
	"doas":    {valued: "-u -C"},
	"env":     {valued: "-u --unset -C --chdir -a --argv0 -P"},
	"exec":    {valued: "-a"},
	"flock":   {valued: "-w --timeout -E --conflict-exit-code", operands: 1},
	"ionice":  {valued: "-c --class -n --classdata"},
	"nice":    {valued: "-n --adjustment"},
	"nohup":   {},
	"setsid":  {},
	"stdbuf":  {valued: "-i -o -e"},
	"sudo":    {valued: "-u --user -g --group -C -D --chdir -h -p -R -T -U"},
	"taskset": {operands: 1},
	"time":    {valued: "-f --format -o --output"},
	"timeout": {valued: "-k --kill-after -s --signal", operands: 1},
	"watch":   {valued: "-n --interval"},
	"xargs":   {valued: "-a --arg-file -d --delimiter -E -I -J -L -n --max-args -P --max-procs -s --max-chars"},
}

var shells = []string{"ash", "bash", "dash", "fish", "ksh", "sh", "zsh"}

// unwrap finds the commands that a program is told to run.
func (f *finder) unwrap(name string, args []word) {
	w, wraps := wrappers[name]
	switch {
	case name == "command" && len(args) > 0 && (args[0].text == "-v" || args[0].text == "-V"): // it only looks a command up
	case name == "env" && slices.ContainsFunc(args, isSplitOption):
		f.unknown("env -S splits its own command")
	case name == "xargs":
		if inner := f.skipOwnArgs(w, args); len(inner) > 0 {
			f.command(append(withPlaceholder(inner, xargsPlaceholder(args)), word{"(input)", true}))
		}
	case name == "watch":
		f.joinedScript(f.skipOwnArgs(w, args))
	case name == "flock" || name == "su" || name == "runuser" || name == "script":
		if i := indexOf(args, "-c", "--command"); i+1 < len(args) {
			f.joinedScript(args[i+1 : i+2])
		}
		if wraps {
			f.command(f.skipOwnArgs(w, args))
		}
	case wraps:
		f.command(f.skipOwnArgs(w, args))
	case slices.Contains(shells, name):
		f.shell(name, args)
	case name == "eval":
		f.joinedScript(f.skipOwnArgs(wrapper{}, args))
	case name == "trap":
		if operands := f.skipOwnArgs(wrapper{}, args); len(operands) > 1 {
			f.joinedScript(operands[:1])
		}
	case name == "alias":
		f.unknown("an alias renames a command")
	case name == "source" || name == ".":
		f.scriptFile(name, args)
	case name == "find":
		for i, arg := range args {
			if f.bytes <= maxBytes && slices.Contains([]string{"-exec", "-execdir", "-ok", "-okdir"}, arg.text) {
				inner := args[i+1:]
				inner = inner[:indexOf(inner, ";", "+")]
				f.command(withPlaceholder(inner, "{}"))
			}
		}
	}
}

// indexOf returns the index of the first argument that is one of the texts, or len(args) if none is.
func indexOf(args []word, texts ...string) int {
	if i := slices.IndexFunc(args, func(w word) bool { return slices.Contains(texts, w.text) }); i >= 0 {
		return i
	}
	return len(args)
}

func isSplitOption(w word) bool {
	return strings.HasPrefix(w.text, "-S") || strings.HasPrefix(w.text, "--split")
}

// skipOwnArgs returns the arguments that follow a wrapper's own, and checks any variables that those set.
func (f *finder) skipOwnArgs(w wrapper, args []word) []word {
	valued := strings.Fields(w.valued)
	for ; len(args) > 0; args = args[1:] {
		text := args[0].text
		name, _, assigns := strings.Cut(text, "=")
		switch {
		case len(args) > 1 && takesValue(valued, text):
			args = args[1:]
		case strings.HasPrefix(text, "-"):
		case assigns && w.valued != "" && !strings.ContainsAny(name, " $`"):
			f.assignment(name)
		case w.operands > 0:
			w.operands--
		default:
			return args
		}
	}
	return nil
}

// takesValue reports whether an argument is one of the valued options, or a cluster that ends in one, as -euo ends in -o.
func takesValue(valued []string, text string) bool {
	cluster := isOption(text) && text[1] != '-' && !slices.Contains(valued, text[:2])
	return slices.Contains(valued, text) || cluster && slices.Contains(valued, "-"+text[len(text)-1:])
}

// shell finds the script that a shell is told to run.
func (f *finder) shell(name string, args []word) {
	rest := f.skipOwnArgs(wrapper{valued: "-o -O --rcfile --init-file"}, args)
	options := args[:len(args)-len(rest)]
	switch {
	case hasOption(options, "--version") || hasOption(options, "--help"):
	case hasOption(options, "-c") && len(rest) > 0:
		f.joinedScript(rest[:1])
	case hasOption(options, "-s"):
		f.scriptFile(name, nil)
	default:
		f.scriptFile(name, rest)
	}
}

// scriptFile lets a script in a named file run like any other program. One that arrives as input is unknown.
func (f *finder) scriptFile(name string, args []word) {
	if len(args) == 0 || args[0].dynamic || strings.HasPrefix(args[0].text, "/dev/") || strings.HasPrefix(args[0].text, "/proc/") {
		f.unknown("%s reads commands that are known only when it runs", name)
	}
}

// joinedScript searches the script that the arguments make when joined with spaces, as eval joins them.
func (f *finder) joinedScript(args []word) {
	script := command{words: args}.String()
	if slices.ContainsFunc(args, isDynamic) {
		f.unknown("the script %.200q is known only when it runs", script)
	} else {
		f.script(script)
	}
}

func xargsPlaceholder(args []word) string {
	for i, arg := range args[:len(args)-1] {
		if arg.text == "-I" || arg.text == "-J" {
			return args[i+1].text
		}
		if attached, ok := strings.CutPrefix(arg.text, "-I"); ok {
			return attached
		}
	}
	return "{}"
}

// withPlaceholder marks the words into which xargs or find will put their input.
func withPlaceholder(args []word, placeholder string) []word {
	args = slices.Clone(args)
	for i := range args {
		args[i].dynamic = args[i].dynamic || strings.Contains(args[i].text, placeholder)
	}
	return args
}
