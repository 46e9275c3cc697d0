package subscribe

import (
	"cmp"
	"context"
	"log/slog"

	"github.com/mark3labs/mcp-go/mcp"
)

// startListen cuts a listen's filter down to what can be served, which is what mcp-go
// then acknowledges. If that is nothing, the listen fails with the first reason.
func (r *Registry) startListen(ctx context.Context, id any, message *mcp.SubscriptionsListenRequest) {
	ctx, request := unwrap(ctx)
	if request == nil {
		return
	}
	stream := r.newStream(ctx, request.ClientSession.NotificationChannel())
	stream.meta = map[string]any{mcp.MetaKeySubscriptionID: id}
	filter := &message.Params.Notifications
	if r.source.WatchList == nil {
		filter.ResourcesListChanged = false
	}
	if filter.ResourcesListChanged {
		err := stream.watch(ctx, listURI)
		filter.ResourcesListChanged = err == nil
	}

	var accepted []string
	var refusal error
	seen := map[string]bool{listURI: true}
	for _, uri := range filter.ResourceSubscriptions {
		if r.source.Watch == nil || seen[uri] || ctx.Err() != nil {
			continue
		}
		seen[uri] = true
		if err := stream.watch(ctx, uri); err != nil {
			slog.Debug("refused a subscription", "uri", uri, "reason", err)
			refusal = cmp.Or(refusal, err)
		} else {
			accepted = append(accepted, uri)
		}
	}
	if refusal != nil && accepted == nil && !filter.ResourcesListChanged {
		request.refusal = refusal
		stream.release()
		return
	}
	filter.ResourceSubscriptions = accepted
	request.stream = stream
	go stream.run(func() { stream.send(<-request.acknowledgement) })
}

// endListen waits for the stream to end, so that the listen's result is its last message.
func endListen(ctx context.Context, _ any, _ *mcp.SubscriptionsListenRequest, _ *mcp.SubscriptionsListenResult) {
	if _, request := unwrap(ctx); request != nil {
		request.stream.end()
	}
}
