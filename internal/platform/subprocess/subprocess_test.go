package subprocess

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

const echo Mode = "test-echo"

func init() {
	echo.Main(func(args []string) { fmt.Printf("%q %q", args, os.Getenv("API_KEY")) })
}

func TestHelperGetsItsArgumentsAndNoEnvironment(t *testing.T) {
	t.Setenv("API_KEY", "secret")
	output, err := echo.Command(t.Context(), "a b", "--c").Output()
	if err != nil || string(output) != `["a b" "--c"] ""` {
		t.Errorf("got %s, %v", output, err)
	}
}

func TestFlagAloneSelectsNoMode(t *testing.T) {
	for _, env := range [][]string{{}, Mode("other").Command(t.Context()).Env} {
		cmd := echo.Command(t.Context())
		cmd.Env = env
		output, err := cmd.CombinedOutput()
		if err == nil || !strings.Contains(string(output), "flag provided but not defined") {
			t.Errorf("with %q: got %.100s, %v", env, output, err)
		}
	}
}
