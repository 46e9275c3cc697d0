package sandbox

import "io/fs"

// CheckProtected returns the [Refusal] that changing a real, absolute path would meet if nothing hid it, or nil.
// It is for a program that shows a hidden name after all, and must still keep it read-only.
func (s *Sandbox) CheckProtected(path string) error {
	root, _ := s.rootOf(path)
	if root == nil {
		return s.refuseOutside(path)
	}
	// No rule hides the name ".", so only the rules about writing apply.
	self := dirPolicy{box: s, root: root, path: path}
	return self.checkWrite(".", fs.ModeDir)
}
