package audit

import (
	"strings"
	"testing"
)

func TestContentInACommandIsNotLogged(t *testing.T) {
	long := strings.Repeat("private words\n", maxCommand)
	for _, marked := range []string{
		"cat > f <<EOF\n«private\nEOF is a word\n  EOF»\nEOF\nrm -r build",
		"cat <<-'END' | tee f\r\n«\tprivate\r»\n\tEND\r\nls",
		"paste /dev/fd/3 - 3<<A <<\"B\"\n«one»\nA\n«two»\nB",
		"ssh host 'cat > f << \\EOF\n«private»\nEOF'\nls",
		"cat > f <<EOF\n«" + long + "»\nEOF\nrm -r build",
		"cat > f <<EOF\n«never ended»\n",
		`echo «"private; \"words\""» > f; printf «'%s\n' 'a` + "\n" + `b'» >>g && echo «x y» | sudo tee h`,
		`tee f <<< «'private words'»; ls`,
		"Set-Content f @'\n«private»\n'@; dir",

		"echo $((1<<n))\nrm -r build",
		`echo "it's done" >&2; echo ready | grep r > f; git commit -m 'x' > log`,
	} {
		wantReplaced(t, loggableCommand, omitted, marked)
	}
	for _, start := range []string{"echo '", `printf "`, "cat > f <<< '", "$x = @'\n"} {
		if got := loggableCommand(start + long + "' > f"); strings.Contains(got, "private") {
			t.Errorf("got %.100q", got)
		}
	}
}

func FuzzCommand(f *testing.F) {
	f.Add("echo 'a' > f <<< b; ((1<<2))")
	f.Fuzz(func(t *testing.T, first string) {
		if strings.ContainsAny(first, "\n<(") || len(first) > maxCommand {
			loggableCommand(first)
		} else if got := loggableCommand(first + " <<EOF\nprivate words\nEOF"); strings.Contains(got, "\nprivate words") {
			t.Errorf("got %q", got)
		}
	})
}
