package subscribe

import (
	"context"
	"encoding/json/v2"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"

	"github.com/mark3labs/mcp-go/mcp"
	"github.com/mark3labs/mcp-go/server"

	"github.com/mcptrio/mcptrio/pkg/internal/rawjson"
	"github.com/mcptrio/mcptrio/pkg/tool"
)

// A rig is a real mcp-go server whose source changes when the test says so.
type rig struct {
	*Registry
	t   *testing.T
	mcp *server.MCPServer

	mu      sync.Mutex
	watches map[*func(string)]string
}

func withRig(t *testing.T, test func(*testing.T, *rig)) {
	synctest.Test(t, func(t *testing.T) {
		r, hooks := &rig{t: t, watches: map[*func(string)]string{}}, new(server.Hooks)
		r.Registry = New(Source{r.watch, func(ctx context.Context, changed func()) (func(), error) {
			return r.watch(ctx, "list", func(string) { changed() })
		}}, hooks)
		r.mcp = server.NewMCPServer("test", "1", server.WithHooks(hooks), server.WithResourceCapabilities(true, true))
		t.Cleanup(func() {
			if synctest.Wait(); len(r.watches)+len(r.accounts)+len(r.sessions)+r.Open() != 0 {
				t.Errorf("left behind: %v, %v, %v, %d", r.watches, r.accounts, r.sessions, r.Open())
			}
		})
		test(t, r)
	})
}

func (r *rig) watch(_ context.Context, uri string, changed func(string)) (func(), error) {
	if strings.HasPrefix(uri, "secret:") {
		return nil, errors.New("not allowed")
	} else if strings.HasPrefix(uri, "busy:") {
		changed(uri)
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.watches[&changed] = uri
	return func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		delete(r.watches, &changed)
	}, nil
}

func (r *rig) change(uri string) {
	r.mu.Lock()
	defer r.mu.Unlock()
	for changed, watched := range r.watches {
		if strings.HasPrefix(uri, watched) {
			(*changed)(uri)
		}
	}
}

// A client reads its notifications only when the test calls heard.
type client struct {
	*rig
	name string
	out  chan mcp.JSONRPCNotification
}

func (c *client) SessionID() string                                   { return c.name }
func (c *client) Initialize()                                         {}
func (c *client) Initialized() bool                                   { return true }
func (c *client) NotificationChannel() chan<- mcp.JSONRPCNotification { return c.out }

func (r *rig) connect(name string) *client {
	c := &client{r, name, make(chan mcp.JSONRPCNotification, 1)}
	if err := r.mcp.RegisterSession(r.t.Context(), c); err != nil {
		r.t.Fatal(err)
	}
	r.t.Cleanup(func() { r.mcp.UnregisterSession(context.Background(), name) })
	return c
}

func (c *client) handle(ctx context.Context, id int, method mcp.MCPMethod, params string) string {
	ctx = Prepare(tool.WithCaller(c.mcp.WithContext(ctx, c), tool.Caller{Name: c.name}), c.mcp, method)
	answer, _ := json.Marshal(c.mcp.HandleMessage(ctx, fmt.Appendf(nil, `{"jsonrpc":"2.0","id":%d,"method":%q,"params":{%s}}`, id, method, params)), rawjson.MCPOptions)
	return string(answer)
}

func (c *client) request(method mcp.MCPMethod, uri, want string) {
	c.t.Helper()
	ctx, answered := context.WithCancel(c.t.Context())
	defer answered()
	if answer := c.handle(ctx, 1, method, `"uri":"`+uri+`"`); !strings.Contains(answer, want) {
		c.t.Errorf("%s %s: got %s, want %s", method, uri, answer, want)
	}
}

// listen returns the function that ends the listen and gives its answer.
func (c *client) listen(id int, filter string) (end func() string) {
	ctx, cancel := context.WithCancel(c.t.Context())
	answer := make(chan string, 1)
	go func() {
		answer <- c.handle(ctx, id, mcp.MethodSubscriptionsListen, `"notifications":{`+filter+
			`},"_meta":{"io.modelcontextprotocol/protocolVersion":"2026-07-28","io.modelcontextprotocol/clientCapabilities":{}}`)
	}()
	synctest.Wait()
	return func() string { cancel(); return <-answer }
}

// heard returns the notifications so far, each as its last word, listen id and contents.
func (c *client) heard() (all []string) {
	for synctest.Wait(); len(c.out) > 0; synctest.Wait() {
		n := <-c.out
		words := []string{n.Method[strings.LastIndex(n.Method, "/")+1:]}
		for _, fields := range []map[string]any{n.Params.Meta, n.Params.AdditionalFields} {
			for _, value := range fields {
				text, _ := json.Marshal(value, rawjson.MCPOptions)
				words = append(words, strings.ReplaceAll(string(text), `"`, ""))
			}
		}
		all = append(all, strings.Join(words, " "))
	}
	return all
}

func (c *client) wantHeard(want ...string) {
	c.t.Helper()
	if got := c.heard(); !slices.Equal(got, want) {
		c.t.Errorf("%s heard %q, want %q", c.name, got, want)
	}
}

func TestLegacySubscriberAloneHears(t *testing.T) {
	withRig(t, func(_ *testing.T, r *rig) {
		a, b := r.connect("a"), r.connect("b")
		a.request(mcp.MethodResourcesSubscribe, "x:", `"result"`)
		a.request(mcp.MethodResourcesSubscribe, "x:", `"result"`)
		a.request(mcp.MethodResourcesSubscribe, "secret:", `-32002,"message":"not allowed"`)
		b.request(mcp.MethodResourcesUnsubscribe, "x:", `"result"`)
		b.request(mcp.MethodResourcesList, "", `"result"`)
		r.change("x:1")
		r.change("list")
		a.wantHeard("updated x:1")
		b.wantHeard("list_changed")
		if r.Open() != 1 {
			t.Errorf("%d are open, want 1", r.Open())
		}
		a.request(mcp.MethodResourcesUnsubscribe, "x:", `"result"`)
		r.change("x:1")
		a.wantHeard()
		(&client{r, "", nil}).request(mcp.MethodResourcesSubscribe, "x:", "needs a session")
	})
}

func TestLegacyAnswerComesFirst(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		a := r.connect("a")
		ctx, answered := context.WithCancel(t.Context())
		a.handle(ctx, 1, mcp.MethodResourcesSubscribe, `"uri":"busy:"`)
		a.wantHeard()
		answered()
		a.wantHeard("updated busy:")
	})
}

func TestListen(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		a := r.connect("a")
		end := a.listen(7, `"resourceSubscriptions":["busy:","secret:","busy:"]`)
		a.wantHeard("acknowledged 7 {resourceSubscriptions:[busy:]}", "updated 7 busy:")
		defer a.listen(8, `"resourcesListChanged":true`)()
		r.change("list")
		a.wantHeard("acknowledged 8 {resourcesListChanged:true}", "list_changed 8")
		end()
		r.change("busy:")
		a.wantHeard()

		if answer := a.listen(9, `"resourceSubscriptions":["secret:"]`)(); !strings.Contains(answer, "-32602") || !strings.Contains(answer, "not allowed") {
			t.Errorf("a listen for nothing that is allowed got %s", answer)
		}
		a.listen(10, "")()
		a.wantHeard("acknowledged 10 {}")
	})
}

func TestSlowClientLearnsOfEveryURIOnce(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		slow, quick := r.connect("slow"), r.connect("quick")
		slow.request(mcp.MethodResourcesSubscribe, "x:", `"result"`)
		quick.request(mcp.MethodResourcesSubscribe, "x:end", `"result"`)
		for i := range 20_000 {
			r.change(fmt.Sprint("x:", i%1000))
		}
		r.change("x:end")
		quick.wantHeard("updated x:end")
		heard := slow.heard()
		slices.Sort(heard)
		if all, distinct := len(heard), len(slices.Compact(heard)); distinct != 1001 || all > distinct+2 { // two were on their way
			t.Errorf("heard %d notifications of %d URIs, want 1001", all, distinct)
		}
	})
}

func TestBacklogIsBounded(t *testing.T) {
	withRig(t, func(t *testing.T, r *rig) {
		a := r.connect("a")
		a.request(mcp.MethodResourcesSubscribe, "x:", `"result"`)
		const size = 1 << 20
		for i := range 3 * maxBacklog / size {
			r.change(fmt.Sprint("x:", i, strings.Repeat("n", size)))
		}
		if heard := a.heard(); len(heard) > maxBacklog/size+4 || !slices.Contains(heard, "updated x:") {
			t.Errorf("heard %d notifications; want a bounded number, one of them for the subscribed URI", len(heard))
		}
	})
}

func TestSubscriptionsAreBoundedForEachCaller(t *testing.T) {
	withRig(t, func(_ *testing.T, r *rig) {
		a, b := r.connect("a"), r.connect("b")
		for i := range MaxSubscriptions {
			a.request(mcp.MethodResourcesSubscribe, fmt.Sprint("x:", i), `"result"`)
		}
		a.request(mcp.MethodResourcesSubscribe, "y:", "which is the limit")
		b.request(mcp.MethodResourcesSubscribe, "y:", `"result"`)
		a.request(mcp.MethodResourcesUnsubscribe, "x:0", `"result"`)
		a.request(mcp.MethodResourcesSubscribe, "y:", `"result"`)
	})
}
