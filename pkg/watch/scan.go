package watch

import (
	"errors"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/mcptrio/mcptrio/pkg/sandbox"
)

// A hint says which names of a folder to scan. It is never trusted to say what is there.
type hint struct {
	names map[string]fsnotify.Op // with the kernel's events for each
	all   bool
	// moved means that the folder may not be the one that the kernel watches, nor may those below it.
	moved bool
	// wasAway means that the path led elsewhere for a while, so that what a reader saw below it may be stale.
	wasAway bool
}

const (
	departureOps = fsnotify.Remove | fsnotify.Rename // the name has gone
	namingOps    = departureOps | fsnotify.Create    // the name has gone or come
)

func hintAt(interest string) hint {
	return hint{names: map[string]fsnotify.Op{interest: 0}, all: interest == everyName}
}

// scan brings a folder's record up to date with the disk, and reports the differences. Every change is found here.
// A folder that cannot be read is left to polling, which tries again.
func (p *pass) scan(f *folder, h hint) {
	if p.folders[f.path] != f { // it was freed after this step was scheduled
		return
	}
	err := p.compare(f, h)
	if err != nil {
		p.removeKernelWatch(f)
	}
	if isGone(err) {
		for name := range f.entries {
			p.record(f, name, stamp{}, false)
		}
		p.setExists(f, false)
	}
}

// isGone reports whether an error means that a path cannot be reached.
// It is false for a failure that may pass, such as running out of descriptors.
func isGone(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, fs.ErrPermission) || errors.Is(err, sandbox.ErrNotDir)
}

// compare reads the hinted names of a folder and records their stamps. If it fails, it has recorded none.
func (p *pass) compare(f *folder, h hint) error {
	dir, err := p.box.OpenDir(f.path)
	if err != nil {
		return err
	}
	defer dir.Close()
	if dir.Path() != f.path { // a link has taken its place
		return fs.ErrNotExist
	}
	self, err := dir.Stat(".")
	if err != nil {
		return err
	}
	polled := f.polled()
	h.moved = h.moved || self.ID != f.id
	if polled || h.moved {
		p.removeKernelWatch(f)
		f.id = self.ID
		p.addKernelWatch(f, dir) // before the reading, so that no change falls between the two
		h.all = true
	}
	names, err := f.namesToRead(dir, h)
	if err != nil {
		return err
	}
	stamps, err := p.readStamps(f, dir, names)
	if err != nil {
		return err
	}

	p.setExists(f, true)
	if polled && !self.ModTime.Equal(f.modified) { // names have come or gone, perhaps without a trace
		for _, watches := range f.watches {
			for _, w := range watches {
				w.recheck.quiet = false
				w.recheck.stale = w.recheck.stale || w.recheck.reading
			}
		}
	}
	f.modified = self.ModTime
	for i, name := range names {
		p.applyStamp(f, dir, name, stamps[i], h, polled)
	}
	return nil
}

// applyStamp records the stamp just read for a name, and uses the hint to find what stamps alone would miss:
// a write within one clock tick, a subfolder that was replaced, and a change that did not last.
func (p *pass) applyStamp(f *folder, dir *sandbox.Dir, name string, now stamp, h hint, polled bool) {
	old, op := f.entries[name], h.names[name]
	// If a file was renamed away and is still there, as after an exchange, the hint of its arrival
	// is still to come. Waiting for that makes the two one change.
	if op == fsnotify.Rename && exactHints && !h.all && old.isFile() && now.isFile() {
		return
	}
	wasAway := h.wasAway || old.mode.IsDir() && op.Has(departureOps)
	if old.mode.IsDir() && (h.moved || op.Has(namingOps)) {
		if subfolder := p.folders[dir.Join(name)]; subfolder != nil {
			p.schedule(func() { p.scan(subfolder, hint{moved: true, wasAway: wasAway}) })
		}
	}
	written := op.Has(fsnotify.Create|fsnotify.Write) || old.racy && (h.moved || polled && old.coarse)
	cameAndWent := !now.exists && op.Has(fsnotify.Create) && exactHints && dir.CheckRead(name, 0) == nil
	changed := p.record(f, name, now, written)
	if !changed && (cameAndWent || wasAway && now.exists) {
		for _, w := range f.watchesOf(name) {
			p.report(w, Transient, dir.Join(name), now.mode.IsDir())
		}
	}
}

// namesToRead returns, in order, the names that are hinted at and that a watch needs.
func (f *folder) namesToRead(dir *sandbox.Dir, h hint) ([]string, error) {
	names := slices.Collect(maps.Keys(h.names))
	// Where the disk may ignore case, a hint at a new or renamed entry may not have the entry's own spelling.
	mayBeRespelled := func(name string) bool { return !f.entries[name].exists || h.names[name].Has(namingOps) }
	all := h.all || !exactHints && slices.ContainsFunc(names, mayBeRespelled)
	if all {
		names = slices.AppendSeq(names, maps.Keys(f.watches))
		names = slices.AppendSeq(names, maps.Keys(f.entries))
	}
	if all && f.needs(everyName) {
		listing, err := dir.List()
		if err != nil {
			return nil, err
		}
		for _, entry := range listing.Entries {
			names = append(names, entry.Name)
		}
	}
	names = slices.DeleteFunc(names, func(name string) bool { return name == everyName || !f.needs(name) })
	slices.Sort(names)
	return slices.Compact(names), nil
}

// readStamps returns the stamp of each name, which is the zero stamp if the name is gone.
func (p *pass) readStamps(f *folder, dir *sandbox.Dir, names []string) ([]stamp, error) {
	stamps := make([]stamp, len(names))
	for i, name := range names {
		if info, err := dir.Stat(name); err == nil {
			stamps[i] = stampOf(info)
		} else if !isGone(err) {
			return nil, err
		}
	}
	// No poll would see another write in the same tick, so the tick must be over before anyone is told to read.
	if f.polled() && slices.ContainsFunc(stamps, func(s stamp) bool { return s.racy && !s.coarse }) {
		time.Sleep(clockTick)
		p.slept += clockTick
	}
	return stamps, nil
}

// record stores a name's stamp and, if it has changed, reports that to the name's watches.
// A file that may have been written counts as changed even if its stamp is the same.
func (p *pass) record(f *folder, name string, now stamp, written bool) (changed bool) {
	old := f.entries[name]
	if now.exists {
		f.entries[name] = now
	} else {
		delete(f.entries, name)
	}
	if old.equal(now) && (!written || !now.isFile()) {
		return false
	}
	for _, w := range f.watchesOf(name) {
		path := filepath.Join(f.path, name)
		if now.mode&fs.ModeSymlink != 0 && len(path) <= len(w.path) {
			w.indirect = true
		}
		if old.exists && now.exists && old.mode.IsDir() == now.mode.IsDir() {
			p.report(w, Changed, path, false)
			continue
		}
		if old.exists {
			p.entryRemoved(w, path, old, withEvents)
		}
		if now.exists {
			p.entryAdded(w, path, now, withEvents)
		}
	}
	return true
}

// setExists records whether a folder exists. It reports the change only for a root, since the scan of the parent reports any other.
func (p *pass) setExists(f *folder, exists bool) {
	if f.exists == exists {
		return
	}
	f.exists = exists
	for _, w := range f.watches[everyName] {
		if w.root == f.path && exists {
			p.report(w, Created, f.path, true)
		} else if w.root == f.path {
			p.report(w, Removed, f.path, true)
		}
	}
}
