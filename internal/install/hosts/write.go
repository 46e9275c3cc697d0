package hosts

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

const (
	maxAttempts = 20
	retryDelay  = 20 * time.Millisecond
)

// edit applies a change to the config file's text. It starts again if someone else writes the file meanwhile.
func (h Host) edit(change func(*Config) (string, error)) (Change, error) {
	for attempt := 1; ; attempt++ {
		c, err := h.ReadToEdit()
		if err != nil {
			return Change{}, err
		}
		text, err := change(c)
		done := Change{Path: c.Path, Changed: text != c.text}
		if err == nil && done.Changed {
			done.Backup, err = c.write(text)
		}
		switch {
		case err == nil:
			return done, nil
		case errors.Is(err, fs.ErrPermission):
			return Change{}, fmt.Errorf("%s was left as it is: %w; make its folder writable, or add by hand what install --dry-run prints", c.Path, err)
		case !errors.Is(err, errConflict) || attempt == maxAttempts:
			return Change{}, fmt.Errorf("%s was left as it is: %w", c.Path, err)
		}
		time.Sleep(retryDelay)
	}
}

// write replaces the file in one step, once its old content is safe in a backup.
func (c *Config) write(text string) (backup string, err error) {
	if c.host.desktop && electronRunning(filepath.Dir(c.Path)) {
		return "", fmt.Errorf("%s is running and would overwrite the change; first %s, and then repeat this command", c.host.Title, c.host.Restart)
	}
	// Decoding replaces what is not valid, which must not reach the file.
	if !bytes.Equal(c.bom.encode(c.text), c.stored) {
		return "", errors.New("it is not valid UTF-16; save it as UTF-8 and try again")
	}
	if err := os.MkdirAll(filepath.Dir(c.Path), 0o700); err != nil {
		return "", err
	}
	unlock, err := lock(c.Path)
	if err != nil {
		return "", err
	}
	defer unlock()

	target, err := writableTarget(c.Path)
	if err != nil {
		return "", err
	}
	if c.stored != nil {
		backup, err = c.backUp()
	}
	if err == nil {
		err = replace(target, c.stored, c.bom.encode(text))
	}
	if err != nil && backup != "" {
		_ = os.Remove(backup)
	}
	return backup, err
}

// writableTarget follows links, since dotfile managers keep the real file elsewhere.
func writableTarget(path string) (string, error) {
	if _, err := os.Lstat(path); errors.Is(err, fs.ErrNotExist) {
		return path, nil
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return "", fmt.Errorf("it is a link that leads nowhere (%w); mend or remove the link", err)
	}
	if info, err := os.Stat(target); err == nil && info.Mode()&0o200 == 0 {
		return "", errors.New("it is read-only; make it writable, or add by hand what install --dry-run prints")
	}
	return target, nil
}

// backUp never overwrites a file, so each earlier state can be had back. The copy is for
// its owner alone: configs hold keys, and a linked one may owe its privacy to its folder.
func (c *Config) backUp() (string, error) {
	path := c.Path + ".bak"
	for n := 2; ; n++ {
		file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
		if err == nil {
			_, err = file.Write(c.stored)
			return path, errors.Join(err, file.Sync(), file.Close())
		}
		if !errors.Is(err, fs.ErrExist) {
			return "", err
		}
		path = fmt.Sprintf("%s.%d.bak", c.Path, n)
	}
}

// lock keeps two installs from losing each other's entry. It makes a folder instead of using
// package filelock, because that is the lock which Claude Code takes on its own file.
func lock(path string) (unlock func(), err error) {
	const abandonedAfter = 10 * time.Second
	path += ".lock"
	for start := time.Now(); time.Since(start) < 2*abandonedAfter; {
		if err := os.Mkdir(path, 0o700); !errors.Is(err, fs.ErrExist) {
			return func() { _ = os.Remove(path) }, err
		}
		if info, err := os.Stat(path); err == nil && info.IsDir() && time.Since(info.ModTime()) > abandonedAfter {
			_ = os.Remove(path)
		}
		time.Sleep(retryDelay)
	}
	return nil, fmt.Errorf("another program holds %s; quit the host, or remove that", path)
}
