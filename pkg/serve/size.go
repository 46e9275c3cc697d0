package serve

import (
	"errors"
	"fmt"
	"math"

	"github.com/dustin/go-humanize"
	"github.com/spf13/pflag"
)

// A Size is a flag's value in bytes, written as 65536, 64KiB or 64KB.
type Size int64

// Set parses a size. With String and Type it makes a Size a flag's value.
func (s *Size) Set(text string) error {
	bytes, err := humanize.ParseBytes(text)
	if err != nil || bytes > math.MaxInt64/4 {
		return errors.New("write a size such as 65536, 64KiB or 10MB")
	}
	*s = Size(bytes)
	return nil
}

// String returns the size with a unit.
func (s *Size) String() string {
	if *s%1e6 == 0 {
		return humanize.Bytes(uint64(*s))
	}
	return humanize.IBytes(uint64(*s))
}

// Type names the value in help.
func (*Size) Type() string { return "size" }

// AtLeast returns a flag's value that sets size, and refuses one below least.
func AtLeast(size *Size, least Size) pflag.Value { return boundedSize{size, least} }

type boundedSize struct {
	*Size
	least Size
}

func (b boundedSize) Set(text string) error {
	if err := b.Size.Set(text); err != nil {
		return err
	}
	if *b.Size < b.least {
		return fmt.Errorf("it must be at least %s; leave the flag out for the default", &b.least)
	}
	return nil
}
