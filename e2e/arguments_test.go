package e2e

import "testing"

func TestNamesFromOtherToolsAreCorrected(t *testing.T) {
	dir := tree(t, files{"a.txt": "a\n"})
	fs := connect(t, modern, command(t, "mcp-fs", dir))
	fs.fails("grep_files", args{"pattern": "a", "include": "*.go"}, "Did you mean 'glob'?")
	fs.fails("read_text_file", args{"path": "a.txt", "start_line": 1}, "Did you mean 'offset'?")
	fs.fails("move_file", args{"from": "a.txt", "to": "b.txt"}, "Did you mean 'source'?", "Did you mean 'destination'?")
	shell := connect(t, modern, command(t, "mcp-shell", dir))
	shell.fails("run_command", args{"cmd": "true", "cwd": dir}, "Did you mean 'command'?", "Did you mean 'workdir'?")
	clock := connect(t, modern, command(t, "mcp-time"))
	clock.fails("get_current_time", args{"tz": "UTC"}, "Did you mean 'timezone'?")
}

func TestPlainlyMeantArgumentsAreAccepted(t *testing.T) {
	dir := tree(t, files{"a.txt": "a\n", "b.txt": ""})
	c := connect(t, modern, command(t, "mcp-fs", dir))
	wantEqual(t, c.ok("read_text_file", args{"path": "a.txt", "offset": 0, "toolCallId": "call_1"}).text, "a\n")
	wantEqual(t, c.ok("list_directory", args{"path": ".", "offset": 0}).text, "[FILE] a.txt\n[FILE] b.txt")
	c.ok("edit_file", args{"path": "a.txt", "edits": args{"oldText": "a", "newText": "b"}})
	wantEqual(t, contentOf(t, dir, "a.txt"), "b\n")

	c.ok("write_file", args{"path": "c.json", "content": args{"v": 1}})
	wantEqual(t, contentOf(t, dir, "c.json"), "{\n  \"v\": 1\n}\n")
	c.fails("write_file", args{"path": "c.py", "content": []string{"a = 1", "b = 2"}}, "as a string")
}
