package serve

import (
	"os"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
)

// headroom is how much garbage may pile up between collections, unless the heap is large.
const headroom = 24 << 20

// paceCollector replaces Go's rule, which collects whenever the heap has doubled. A server's heap
// is either so small that this happens several times in one search, or mostly a search
// index, which must not cost twice its size. It runs again after every collection.
func paceCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	live := []metrics.Sample{{Name: "/gc/heap/live:bytes"}}
	metrics.Read(live)
	debug.SetGCPercent(int(min(max(100*headroom/(live[0].Value.Uint64()+1), 50), 400)))
	runtime.AddCleanup(new([16]byte), func(struct{}) { paceCollector() }, struct{}{})
}
