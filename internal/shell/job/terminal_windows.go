package job

import (
	"math"
	"os"
)

// Jobs have no terminal on Windows.
const maxTerminalLine = math.MaxInt

func isRaw(*os.File) bool { return false }
