package stdio

// A workerPool keeps a few goroutines between requests, because growing a new goroutine's stack
// is about a fifth of the cost of a small call. Closing the pool ends them once their work is done.
type workerPool chan func()

func startWorkers() workerPool {
	pool := make(workerPool)
	for range 4 {
		go func() {
			for work := range pool {
				work()
			}
		}()
	}
	return pool
}

// run gives work to an idle worker, or else to a new goroutine. It never waits.
func (p workerPool) run(work func()) {
	select {
	case p <- work:
	default:
		go work()
	}
}
