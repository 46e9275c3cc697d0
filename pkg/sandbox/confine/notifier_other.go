//go:build !linux

package confine

// notifier watches nothing here, so the survey polls every folder.
type notifier struct{}

func newNotifier() *notifier                                { return nil }
func (*notifier) watch(string, bool) bool                   { return false }
func (*notifier) unwatch(string)                            {}
func (*notifier) drain() (paths map[string]bool, lost bool) { return nil, false }
func (*notifier) wait() bool                                { return false }
func (*notifier) close()                                    {}
