package sandbox

import "testing"

func TestSpellings(t *testing.T) {
	const refused = "refused"
	posix, wsl, windows := pathStyle{}, pathStyle{wslDistro: "Ubuntu"}, pathStyle{windows: true}
	for _, c := range []struct {
		style       pathStyle
		typed, want string
	}{
		{posix, "file:///a%20b/c?d", "/a b/c?d"},
		{posix, "FILE:/a", "/a"},
		{posix, "file://elsewhere/a", refused},
		{posix, `C:\Users`, refused},
		{posix, "~name/a", "~name/a"},
		{posix, "a:b", "a:b"},
		{wsl, `C:\Users\me`, "/mnt/c/Users/me"},
		{wsl, "file:///c%3A/Users", "/mnt/c/Users"},
		{wsl, `\\wsl$\Ubuntu\home\me`, "/home/me"},
		{wsl, "file://wsl.localhost/ubuntu/home", "/home"},
		{wsl, `\\wsl$\Debian\home`, refused},
		{windows, "C:/Users/me", `C:\Users\me`},
		{windows, "/mnt/c/Users", `C:\Users`},
		{windows, "/c/Users", `C:\Users`},
		{windows, "/c", `C:\`},
		{windows, "file:///c%3A/a%20b", `c:\a b`},
		{windows, "file://server/share/a", `\\server\share\a`},
		{windows, `\\?\C:\a`, `C:\a`},
		{windows, `\\?\UNC\server\share`, `\\server\share`},
	} {
		got, err := c.style.nativePath(c.typed)
		if err != nil {
			got = refused
		}
		if got != c.want {
			t.Errorf("%+v: %q is %q (%v), want %q", c.style, c.typed, got, err, c.want)
		}
	}
}
