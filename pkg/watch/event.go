package watch

// An Op says what happened to a path.
type Op uint8

const (
	// Transient is a change that did not last, such as a file that came and went.
	// It matters only to a reader that may have seen it, which should read again.
	Transient Op = 0
	Created   Op = 1                 // the path exists now
	Removed   Op = 2                 // it existed before
	Changed   Op = Created | Removed // both
	// Overflow stands for the changes below the path that were too many to keep for a reader that fell behind.
	Overflow Op = 4
)

// Then returns the net effect of op followed by next.
func (op Op) Then(next Op) Op {
	if op == Transient || next == Transient || op == Overflow || next == Overflow {
		return max(op, next)
	}
	return op&Removed | next&Created
}

func (op Op) String() string {
	return [...]string{"transient", "created", "removed", "changed", "overflow"}[op]
}

// An Event is a change to one path.
type Event struct {
	Op    Op
	Path  string // real and absolute
	Rel   string // from the watched path, with slashes; "." for that path itself
	IsDir bool
}

// An eventKey identifies what an event is about. A file and a folder that takes its name have different keys.
type eventKey struct {
	rel   string
	isDir bool
}

// A Batch holds the net effect of events: one for each path, in the order of first mention.
// The zero value is an empty batch. A Batch is not safe for concurrent use.
type Batch struct {
	Events []Event
	index  map[eventKey]int
}

// Has reports whether the batch holds an event for e's path.
func (b *Batch) Has(e Event) bool {
	_, ok := b.index[eventKey{e.Rel, e.IsDir}]
	return ok
}

// Add merges an event into the batch.
func (b *Batch) Add(e Event) {
	key := eventKey{e.Rel, e.IsDir}
	if i, ok := b.index[key]; ok {
		e.Op = b.Events[i].Op.Then(e.Op)
		b.Events[i] = e
		return
	}
	if b.index == nil {
		b.index = map[eventKey]int{}
	}
	b.index[key] = len(b.Events)
	b.Events = append(b.Events, e)
}
