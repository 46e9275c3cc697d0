//go:build unix

package toolchain

import "testing"

func TestMergePaths(t *testing.T) {
	got := mergePaths("/venv/bin:/usr/bin:.:/late", "/nvm/bin:/usr/bin:/bin")
	if want := "/venv/bin:/nvm/bin:/usr/bin:/bin:/late"; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
