package hosts

import (
	"encoding/binary"
	"os"
	"testing"

	"golang.org/x/sys/unix"

	"github.com/mcptrio/mcptrio/internal/testenv"
)

// With an access list, the mode's group bits are only a limit. Without the list they would let the group in.
func TestAnAccessListIsKept(t *testing.T) {
	const attribute, nobody = "system.posix_acl_access", ^uint32(0)
	host, path := hostWith(t, "{}")
	// The version, then rights<<16|tag and an id for the owner, a named user, the group, the limit and others.
	list, err := binary.Append(nil, binary.LittleEndian, []uint32{2, 6<<16 | 1, nobody, 6<<16 | 2, uint32(os.Getuid()), 4, nobody, 6<<16 | 16, nobody, 32, nobody})
	must(t, err)
	if err := unix.Setxattr(path, attribute, list, 0); err != nil {
		testenv.Missing(t, "no access lists: %v", err)
	}
	_, err = host.Set("x", plainEntry)
	must(t, err)
	kept := make([]byte, len(list))
	_, err = unix.Getxattr(path, attribute, kept)
	must(t, err)
	wantSame(t, kept, list)
}

func TestAHostInTheMiddleOfWritingIsNotCutOff(t *testing.T) {
	host, path := hostWith(t, `{"n":1}`)
	writer, err := os.OpenFile(path, os.O_WRONLY|os.O_TRUNC, 0)
	must(t, err)
	_, err = host.Set("x", plainEntry)
	wantError(t, err, "quit the host")
	_, err = writer.WriteString(`{"n":2}`)
	must(t, err)
	must(t, writer.Close())
	wantSame(t, contentOf(t, path), `{"n":2}`)
	wantSame(t, namesBeside(t, path), []string{"config.json"})
}
