//go:build !linux

package mask

// A notifier watches nothing here, so the scanner polls every folder.
type notifier struct{}

func newNotifier(int) *notifier                             { return nil }
func (*notifier) watch(string, bool) bool                   { return false }
func (*notifier) unwatch(string)                            {}
func (*notifier) drain() (paths map[string]bool, lost bool) { return nil, false }
func (*notifier) wait() bool                                { return false }
func (*notifier) close()                                    {}
