package stdio

import (
	"sync/atomic"
	"time"
)

const (
	// relayTick is about how long a request may keep the next one from being read.
	relayTick = 2 * time.Millisecond
	// relayIdleTicks is how many ticks without a request end the watch.
	relayIdleTicks = 100
)

// A relay lets the goroutine that reads input serve a request itself, and has
// another take over the reading if that takes long. Handing every request to a
// second thread, or even setting a timer for it, costs more than a small call does.
type relay struct {
	takeOver func()

	// turn is odd while the reader is serving. Whoever makes it even again goes on reading.
	turn     atomic.Int64
	watching atomic.Bool
}

// serve runs work, and reports whether the caller is still the reader.
func (r *relay) serve(work func()) bool {
	turn := r.turn.Add(1)
	if !r.watching.Swap(true) {
		go r.watch()
	}
	work()
	return r.turn.CompareAndSwap(turn, turn+1)
}

func (r *relay) watch() {
	for idle := 0; ; idle++ {
		turn := r.turn.Load()
		time.Sleep(relayTick)
		if turn%2 == 1 && r.turn.CompareAndSwap(turn, turn+1) {
			go r.takeOver()
		}
		if r.turn.Load() != turn {
			idle = 0
		} else if idle >= relayIdleTicks {
			// A request that began just now may have counted on this watch.
			if r.watching.Store(false); r.turn.Load() == turn || r.watching.Swap(true) {
				return
			}
		}
	}
}
