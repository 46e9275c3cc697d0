// Command manuals writes the servers' man pages and shell completions into a folder.
// It is a program of its own so that the servers do not link a Markdown renderer.
package main

import (
	"errors"
	"log"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	clock "github.com/mcptrio/mcptrio/internal/clock/server"
	fs "github.com/mcptrio/mcptrio/internal/fs/server"
	"github.com/mcptrio/mcptrio/internal/install"
	shell "github.com/mcptrio/mcptrio/internal/shell/server"
	"github.com/mcptrio/mcptrio/pkg/serve"
)

func main() {
	if len(os.Args) != 2 {
		log.Fatal("usage: manuals DIR")
	}
	for _, definition := range []serve.Definition{fs.Definition(), clock.Definition(), shell.Definition()} {
		if err := write(serve.NewProgram(definition, install.AddCommands).Command, os.Args[1]); err != nil {
			log.Fatal(err)
		}
	}
}

func write(root *cobra.Command, dir string) error {
	man, completions := filepath.Join(dir, "man"), filepath.Join(dir, "completions")
	if err := errors.Join(os.MkdirAll(man, 0o755), os.MkdirAll(completions, 0o755)); err != nil {
		return err
	}
	root.DisableAutoGenTag = true
	// In help, back quotes mark the name of a flag's value. In Markdown they would mark code.
	root.LocalFlags().VisitAll(func(flag *pflag.Flag) { flag.Usage = strings.ReplaceAll(flag.Usage, "`", "") })
	name := root.Name()
	return errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Section: "1", Source: "mcptrio", Manual: "mcptrio manual"}, man),
		root.GenBashCompletionFileV2(filepath.Join(completions, name+".bash"), true),
		root.GenZshCompletionFile(filepath.Join(completions, "_"+name)),
		root.GenFishCompletionFile(filepath.Join(completions, name+".fish"), true),
		root.GenPowerShellCompletionFileWithDesc(filepath.Join(completions, name+".ps1")),
	)
}
