package resources

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/url"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/mcptrio/mcptrio/internal/access"
	"github.com/mcptrio/mcptrio/internal/fs/follow"
	"github.com/mcptrio/mcptrio/pkg/sandbox"
	"github.com/mcptrio/mcptrio/pkg/watch"
)

// listPause spaces list_changed notifications, since a host answers each by fetching every page.
const listPause = 500 * time.Millisecond

// Watch calls changed with the URI of each path that changes at or below uri, until stop is called.
// Those URIs start as the client spelled its own, so that it can match them.
func (p *Provider) Watch(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error) {
	if !strings.HasPrefix(uri, "file:/") {
		return nil, fmt.Errorf("%.200q is not a resource of this server; write file:// and an absolute path", uri)
	}
	sub := &subscription{provider: p}
	sub.open = func(ctx context.Context, source follow.Source) ([]feed, error) {
		tree, err := source.Tree(ctx, uri)
		return []feed{tree}, p.Explain(err)
	}
	sub.deliver = func(events []watch.Event) {
		for _, rel := range updatedBy(events) {
			changed(uriBelow(uri, rel))
		}
	}
	err = sub.openFeeds(ctx)
	if err != nil && !errors.Is(err, access.ErrRootsUnknown) { // Without roots, it starts once they are known.
		return nil, err
	}
	return sub.start(ctx), nil
}

// updatedBy returns the paths of the events, then those of the folders whose listings they change.
func updatedBy(events []watch.Event) []string {
	var paths, folders []string
	for _, event := range events {
		paths = append(paths, event.Rel)
		if event.Op != watch.Changed && event.Rel != "." {
			folders = append(folders, path.Dir(event.Rel))
		}
	}
	slices.Sort(folders)
	return append(paths, slices.Compact(folders)...)
}

// uriBelow returns the URI of a path that is relative to uri.
func uriBelow(uri, rel string) string {
	if rel == "." {
		return uri
	}
	if _, strayPercent := url.PathUnescape(uri); strayPercent != nil { // Such a URI was read without unescaping.
		uri = strings.ReplaceAll(uri, "%", "%25")
	}
	return strings.TrimSuffix(uri, "/") + (&url.URL{Path: "/" + rel}).EscapedPath()
}

// WatchList calls changed when the roots change, or a name directly in one, until stop is called.
// It watches no deeper, because hosts ask for this by themselves and a root may be a home folder.
func (p *Provider) WatchList(ctx context.Context, changed func()) (stop func(), err error) {
	sub := &subscription{provider: p}
	sub.open = func(ctx context.Context, source follow.Source) (feeds []feed, _ error) {
		for _, root := range source.Box.Roots() {
			if top, err := source.Watcher.Watch(ctx, root.Path, nil); err == nil {
				feeds = append(feeds, top)
			}
		}
		return feeds, nil
	}
	sub.deliver = func(events []watch.Event) {
		if slices.ContainsFunc(events, func(e watch.Event) bool { return e.Op != watch.Changed && e.Op != watch.Transient }) {
			changed()
			time.Sleep(listPause)
		}
	}
	_ = sub.openFeeds(ctx) // Without roots, it starts once they are known.
	return sub.start(ctx), nil
}

// A feed is a [follow.Tree] or a [watch.Watch].
type feed interface {
	Next(context.Context) ([]watch.Event, error)
	Close()
}

// A subscription delivers the events of its feeds, and reopens them whenever another sandbox is granted.
// The subscribing request calls openFeeds and start. From then on only the goroutine of start uses it.
type subscription struct {
	provider *Provider
	open     func(context.Context, follow.Source) ([]feed, error)
	deliver  func([]watch.Event)

	box        *sandbox.Sandbox // that the feeds were opened in
	events     chan []watch.Event
	closeFeeds func()
}

// openFeeds opens the feeds in the sandbox that is granted now.
func (sub *subscription) openFeeds(ctx context.Context) error {
	box, err := sub.provider.Grants.Sandbox(ctx, nil)
	if err != nil {
		return err
	}
	return sub.moveTo(ctx, box)
}

// moveTo closes the feeds and, unless box is nil, opens them there.
func (sub *subscription) moveTo(ctx context.Context, box *sandbox.Sandbox) error {
	if sub.closeFeeds != nil {
		sub.closeFeeds()
	}
	sub.box = box
	sub.events = make(chan []watch.Event) // The old feeds' last events must not arrive.
	if box == nil {
		return nil
	}
	feeds, err := sub.open(ctx, sub.provider.Sources.For(box))
	if err != nil {
		return err
	}
	ctx, sub.closeFeeds = context.WithCancel(context.Background())
	for _, feed := range feeds {
		go forward(ctx, feed, sub.events)
	}
	return nil
}

// forward sends a feed's events to a channel until ctx ends, and then closes the feed.
func forward(ctx context.Context, from feed, to chan<- []watch.Event) {
	defer from.Close()
	for ctx.Err() == nil {
		events, err := from.Next(ctx)
		if err != nil {
			return
		}
		select {
		case to <- events:
		case <-ctx.Done():
		}
	}
}

// start delivers events until stop is called. It gets the sandbox anew before each delivery,
// so nothing is reported from a root that the client has withdrawn.
func (sub *subscription) start(ctx context.Context) (stop func()) {
	ctx, stop = context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		var events []watch.Event
		for ctx.Err() == nil {
			grantChanged := sub.provider.Grants.Changed()
			if box, _ := sub.provider.Grants.Sandbox(ctx, nil); box != sub.box {
				events = []watch.Event{{Op: watch.Overflow, Rel: "."}} // Anything may have changed meanwhile.
				if err := sub.moveTo(ctx, box); err != nil || box == nil {
					slog.Debug("a subscription rests until its folder is granted again", "reason", err)
					events = nil
				}
			}
			sub.deliver(events)
			select {
			case events = <-sub.events:
			case <-grantChanged:
				events = nil
			case <-ctx.Done():
			}
		}
		_ = sub.moveTo(ctx, nil)
	}()
	return stop
}
