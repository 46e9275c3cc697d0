package confine

import (
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/internal/testenv"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

func TestMaskedNamesAreNotCopiedUnsaid(t *testing.T) {
	p := newFixture(t, map[string]string{"folder/.ssh/key": "secret", "file/id_rsa": "secret", "dotenv/.env": "secret", "dotenv/code": "x"})
	j := p.jail(Full)
	for _, copier := range []struct{ program, script string }{
		{"cp", "cp -a $from /tmp/$from"},
		{"tar", "tar czf /tmp/$from.tgz $from"},
	} {
		t.Run(copier.program, func(t *testing.T) {
			testenv.Program(t, copier.program)
			for from, name := range map[string]string{"folder": ".ssh", "file": "id_rsa", "dotenv": ".env"} {
				output, exit := j.run("from=" + from + "; " + copier.script)
				onlyWarns := copier.program == "tar" && from == "dotenv"
				if !strings.Contains(output, name) || exit.Code == 0 && !onlyWarns {
					t.Errorf("%s: exit %d: %s", from, exit.Code, output)
				}
			}
		})
	}
	// Nothing stands in for a masked file in a copy or an archive.
	wantEqual(t, j.ok("cd /tmp; find folder file dotenv ! -type d; for a in *.tgz; do tar tf $a; done | grep -v /$"), "dotenv/code\ndotenv/code\n")
}

func TestMaskedNamesLetWorkGoOn(t *testing.T) {
	p := newFixture(t, map[string]string{".ssh/key": "secret", "secrets/key": "secret", "id_rsa": "secret", ".env": "secret", "code": "x"})
	p.host("git init -q")
	j := p.start(p.config(Full, sandbox.Policy{Deny: []string{"secrets"}}))
	wantEqual(t, j.ok("git status --short; git add .; git commit -qm first; git ls-files"), "?? code\ncode\n")
	j.ok("ls -laR; find .; du -s .")
	j.ok("if [ -f .env ]; then . ./.env; fi") // as the libraries that load it do
	for _, script := range []string{"git add -f id_rsa", "git add -f secrets", "chmod 644 id_rsa", "echo x > id_rsa", "touch secrets/new"} {
		j.fails(script)
	}
}
