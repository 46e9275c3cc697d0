package schedule

import (
	"context"
	"errors"
	"strings"
	"testing"
	"testing/synctest"
)

// A request is running once its Wait has returned.
type request struct {
	*Turn
	cancel  context.CancelFunc
	running chan struct{}
}

// send adds requests written as r:KEY to read, w:KEY to write, or u:KEY to write urgently.
func send(t *testing.T, text string) (requests []request) {
	queue := NewQueue()
	for word := range strings.FieldsSeq(text) {
		kind, key, _ := strings.Cut(word, ":")
		ctx, cancel := context.WithCancel(t.Context())
		ctx, turn := queue.Add(ctx, Access{Writes: kind != "r", Urgent: kind == "u", Keys: func() []string { return []string{key} }})
		r := request{turn, cancel, make(chan struct{})}
		go func() {
			Wait(ctx)
			close(r.running)
		}()
		requests = append(requests, r)
	}
	return requests
}

// want takes a + for each request that has stopped waiting, and a - for each other.
func want(t *testing.T, requests []request, states string) {
	t.Helper()
	synctest.Wait()
	var got []byte
	for _, r := range requests {
		select {
		case <-r.running:
			got = append(got, '+')
		default:
			got = append(got, '-')
		}
	}
	if string(got) != states {
		t.Errorf("got %s, want %s", got, states)
	}
}

func TestOnlyConflictingRequestsWait(t *testing.T) {
	for text, states := range map[string][2]string{ // at first, and once the first request has ended
		"w:a w:a w:a":     {"+--", "++-"},
		"w:a r:a r:a w:a": {"+---", "+++-"},
		"r:a r:a w:a r:a": {"++--", "++--"},
		"r:a/ w:a/x w:b":  {"+-+", "+++"},
		"w:a/x r:a/ r:b":  {"+-+", "+++"},
		"w:a u:a r:a":     {"++-", "++-"},
	} {
		synctest.Test(t, func(t *testing.T) {
			requests := send(t, text)
			want(t, requests, states[0])
			requests[0].End()
			want(t, requests, states[1])
		})
	}
}

func TestCancelledRequestLetsNoneOvertake(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		requests := send(t, "w:a w:a w:a")
		requests[1].cancel()
		want(t, requests, "++-")
		requests[1].End()
		want(t, requests, "++-")
		requests[0].End()
		want(t, requests, "+++")
	})
}

func TestLargeAnswersWaitForRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		queue := NewQueue()
		reserve := func(size int64) (*Turn, error) {
			ctx, cancel := context.WithTimeout(t.Context(), 1)
			defer cancel()
			ctx, turn := queue.Add(ctx, Access{})
			return turn, Reserve(ctx, size)
		}
		huge, errHuge := reserve(2 * maxReserved)
		_, errSmall := reserve(smallAnswer)
		if _, err := reserve(smallAnswer + 1); err == nil {
			t.Error("a large answer did not wait")
		}
		huge.End()
		_, errLater := reserve(maxReserved)
		if err := errors.Join(errHuge, errSmall, errLater); err != nil {
			t.Error(err)
		}
	})
}
