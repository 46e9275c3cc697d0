//go:build unix

package confine

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// TestMain leaves out ExampleStart on a machine that cannot confine, since an example cannot skip itself.
// Where skips count as failures, the other tests that need the level report it.
func TestMain(m *testing.M) {
	flag.Parse()
	if low, ok := errors.AsType[*LevelError](tryFull()); ok {
		fmt.Println("skipping ExampleStart:", low)
		skip := flag.Lookup("test.skip").Value
		_ = skip.Set(strings.TrimPrefix(skip.String()+"|^ExampleStart$", "|")) // any text is accepted
	}
	os.Exit(m.Run())
}

func tryFull() error {
	dir, err := os.MkdirTemp("", "confine")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	box, err := sandbox.New(sandbox.Policy{Roots: []sandbox.Root{{Path: dir}}})
	if err != nil {
		return err
	}
	jail, err := Start(Config{Sandbox: box, Least: Full, StateDir: dir})
	if err == nil {
		jail.Close()
	}
	return err
}
