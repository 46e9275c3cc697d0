package history

import (
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

func TestSettlingNeedsNoDescriptor(t *testing.T) {
	store := NewStore(t.TempDir(), DefaultLimits)
	defer store.Close()
	record, err := store.Begin(Change{ID: NewID()})
	testenv.Must(t, err)
	defer record.Close()
	failed, err := store.Begin(Change{ID: NewID()})
	testenv.Must(t, err)
	defer failed.Close()

	var usual unix.Rlimit
	testenv.Must(t, unix.Getrlimit(unix.RLIMIT_NOFILE, &usual))
	testenv.Must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &unix.Rlimit{Max: usual.Max}))
	finishErr := record.Finish()
	failed.Discard()
	testenv.Must(t, unix.Setrlimit(unix.RLIMIT_NOFILE, &usual))
	testenv.Must(t, finishErr)

	listed, err := store.Open(record.ID)
	testenv.Must(t, err)
	listed.Close()
	if left, _ := store.ids(pending); len(left) > 0 {
		t.Errorf("%v would be recovered at the next start", left)
	}
}
