package server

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

// watchResource reports changes under the URI as the client spelled it, so that the client can match them.
func (s *server) watchResource(ctx context.Context, uri string, changed func(uri string)) (stop func(), err error) {
	if !strings.HasPrefix(uri, "file:/") {
		return nil, fmt.Errorf("%.200q is not a resource of this server; write file:// and an absolute path", uri)
	}
	sub := &subscription{server: s}
	sub.open = func(ctx context.Context, source follow.Source) ([]feed, error) {
		tree, err := source.Tree(ctx, uri)
		if err != nil {
			return nil, explain(err)
		}
		return []feed{tree}, nil
	}
	sub.deliver = func(events []watch.Event) {
		for _, rel := range updatedBy(events) {
			changed(uriBelow(uri, rel))
		}
	}
	err = sub.start(ctx)
	if err != nil && !errors.Is(err, access.ErrRootsUnknown) { // it then starts when they are known
		return nil, err
	}
	return sub.keep(ctx), nil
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

func uriBelow(uri, rel string) string {
	if rel == "." {
		return uri
	}
	if _, strayPercent := url.PathUnescape(uri); strayPercent != nil { // such a URI is read as it stands
		uri = strings.ReplaceAll(uri, "%", "%25")
	}
	return strings.TrimSuffix(uri, "/") + (&url.URL{Path: "/" + rel}).EscapedPath()
}

// watchResourceList watches only the top of each root. Hosts ask for it unbidden, and a root may be a home folder.
func (s *server) watchResourceList(ctx context.Context, changed func()) (stop func(), err error) {
	sub := &subscription{server: s}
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
	_ = sub.start(ctx) // if no roots are known yet, it starts when they are
	return sub.keep(ctx), nil
}

// A feed is a watch of either depth.
type feed interface {
	Next(context.Context) ([]watch.Event, error)
	Close()
}

// A subscription keeps its feeds under whichever sandbox is granted at the time.
type subscription struct {
	server  *server
	open    func(context.Context, follow.Source) ([]feed, error)
	deliver func([]watch.Event)

	box    *sandbox.Sandbox // that the feeds were opened in
	events chan []watch.Event
	close  func()
}

func (sub *subscription) start(ctx context.Context) error {
	box, err := sub.server.grants.Sandbox(ctx, nil)
	if err != nil {
		return err
	}
	return sub.moveTo(ctx, box)
}

// moveTo closes the feeds and, unless box is nil, opens them there.
func (sub *subscription) moveTo(ctx context.Context, box *sandbox.Sandbox) error {
	if sub.close != nil {
		sub.close()
	}
	if sub.box, sub.events, sub.close = box, nil, nil; box == nil {
		return nil
	}
	feeds, err := sub.open(ctx, sub.server.live.sourceFor(box))
	if err != nil {
		return err
	}
	life, end := context.WithCancel(context.Background())
	sub.events, sub.close = make(chan []watch.Event), end
	for _, feed := range feeds {
		go pump(life, feed, sub.events)
	}
	return nil
}

func pump(life context.Context, from feed, to chan<- []watch.Event) {
	defer from.Close()
	for life.Err() == nil {
		events, err := from.Next(life)
		if err != nil {
			return
		}
		select {
		case to <- events:
		case <-life.Done():
		}
	}
}

// keep delivers events until stop is called. It checks the grant before each
// delivery, which asks a client that has announced new roots what they are.
func (sub *subscription) keep(ctx context.Context) (stop func()) {
	life, stop := context.WithCancel(context.WithoutCancel(ctx))
	go func() {
		defer func() { _ = sub.moveTo(life, nil) }()
		for events := []watch.Event(nil); life.Err() == nil; {
			doubt := sub.server.live.nextDoubt()
			if box, _ := sub.server.grants.Sandbox(life, nil); box != sub.box {
				events = []watch.Event{{Op: watch.Overflow, Rel: "."}} // anything may have changed meanwhile
				if err := sub.moveTo(life, box); err != nil || box == nil {
					slog.Debug("a subscription rests until its folder is granted again", "reason", err)
					events = nil
				}
			}
			sub.deliver(events)
			select {
			case events = <-sub.events:
			case <-doubt:
				events = nil
			case <-life.Done():
			}
		}
	}()
	return stop
}
