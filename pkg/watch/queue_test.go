package watch

import (
	"fmt"
	"slices"
	"testing"
	"testing/synctest"
	"time"
)

// These tests run on synctest's clock, so their times are exact and cost nothing.

func TestBurstIsReportedAtOnceAndAtItsEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		q, start := newQueue(), time.Now()
		heard := map[string][]time.Duration{}
		done := make(chan struct{})
		go func() {
			defer close(done)
			for events, err := q.next(t.Context()); err == nil; events, err = q.next(t.Context()) {
				for _, e := range events {
					heard[e.Rel] = append(heard[e.Rel], time.Since(start))
				}
			}
		}()
		for i := range 10_000 {
			if q.push("", Event{Op: Changed, Rel: "log"}); i == 5005 {
				q.push("", Event{Op: Changed, Rel: "other"})
			}
			time.Sleep(100 * time.Microsecond)
		}
		time.Sleep(time.Second)
		q.push("", Event{Op: Changed, Rel: "log"})
		synctest.Wait()
		close(q.closed)
		<-done

		log := heard["log"]
		if n := len(log); n > 17 || log[0] != 0 || log[n-2] < time.Second || log[n-1] != 2*time.Second {
			t.Errorf("a second of writes and one more a second later were reported at %v", log)
		}
		if !slices.Equal(heard["other"], []time.Duration{500500 * time.Microsecond}) {
			t.Errorf("a change beside the burst was reported at %v", heard["other"])
		}
	})
}

func TestUnreadEventsAreBounded(t *testing.T) {
	q := newQueue()
	for i := range maxQueued + 3 {
		q.push("/top", Event{Op: Created, Rel: fmt.Sprint(i)})
	}
	if events, _ := q.take(); len(events) != 3 || events[0] != (Event{Overflow, "/top", ".", true}) {
		t.Errorf("got %d events, starting with %v", len(events), events[0])
	}
}

func TestNetEffect(t *testing.T) {
	for _, c := range [][3]Op{
		{Created, Changed, Created},
		{Created, Removed, Transient},
		{Removed, Created, Changed},
		{Changed, Removed, Removed},
		{Created, Transient, Created},
		{Transient, Created, Created},
		{Overflow, Removed, Overflow},
	} {
		if got := c[0].Then(c[1]); got != c[2] {
			t.Errorf("%v then %v is %v, want %v", c[0], c[1], got, c[2])
		}
	}
}
