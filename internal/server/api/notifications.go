package api

import (
	"context"
	"reflect"
	"strconv"

	"github.com/danielgtaylor/huma/v2"

	"whowaits/internal/history/store"
	"whowaits/internal/notify/ntfy"
	"whowaits/internal/notify/push"
	"whowaits/internal/notify/webhook"
	"whowaits/internal/server/wire"
)

// describePush documents what a subscriber is sent, for service workers to be written against.
func describePush(document *huma.OpenAPI) {
	payload := document.Components.Schemas.Schema(reflect.TypeFor[wire.PushPayload](), true, "")
	document.Paths["/api/notifications/push"].Put.Callbacks = map[string]map[string]*huma.PathItem{"push": {"{$request.body#/endpoint}": {Post: &huma.Operation{
		Summary:     "A push, as the service worker reads it once it is decrypted",
		RequestBody: &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{"application/json": {Schema: payload}}},
		Responses:   map[string]*huma.Response{"201": {Description: "The push service took it"}},
	}}}}
}

func (a *API) getNotifications(ctx context.Context, _ *struct{}) (*wire.Notifications, error) {
	n := a.Notifier
	state, err := n.State(ctx, deviceOf(ctx))
	out := wire.Notifications{
		VAPIDPublicKey: state.PublicKey, Subscribed: state.Subscribed, Muted: append([]string{}, state.Muted...), Events: n.Events,
		GraceSeconds: n.Grace.Seconds(), ReminderSeconds: n.Reminder.Seconds(), PublicURL: n.PublicURL,
	}
	for _, name := range []string{push.Name, ntfy.Name, webhook.Name} {
		last := state.Last[name]
		out.Channels = append(out.Channels, wire.NotifyChannel{
			Name: name, Targets: append([]string{}, state.Targets[name]...), LastAt: last.At.Seconds(), Error: errorText(last.Err),
		})
	}
	return &out, err
}

func (a *API) subscribePush(ctx context.Context, in *struct{ Body wire.PushSubscription }) error {
	subscription := push.Subscription{Endpoint: in.Body.Endpoint, P256dh: in.Body.Keys.P256dh, Auth: in.Body.Keys.Auth}
	return a.Notifier.Subscribe(ctx, deviceOf(ctx), subscription)
}

func (a *API) unsubscribePush(ctx context.Context, _ *struct{}) error {
	return a.Notifier.Unsubscribe(ctx, deviceOf(ctx))
}

func (a *API) testNotifications(ctx context.Context, _ *struct{}) (*wire.NotifyTest, error) {
	out := wire.NotifyTest{Results: []wire.NotifyResult{}}
	for _, r := range a.Notifier.Test(ctx) {
		out.Results = append(out.Results, wire.NotifyResult{Channel: r.Channel, Target: r.Target, OK: r.Err == nil, Error: errorText(r.Err)})
	}
	return &out, nil
}

func (a *API) setMute(ctx context.Context, in *struct{ Body wire.MuteRequest }) error {
	return a.Notifier.Mute(ctx, a.folder(in.Body.Directory), in.Body.Muted)
}

func (a *API) listNotifications(ctx context.Context, in *Paging) (*wire.NotifyLogPage, error) {
	limit, err := in.limit(100, 500)
	if err != nil {
		return nil, err
	}
	before, err := strconv.ParseInt(in.Before, 10, 64)
	if in.Before != "" && (err != nil || before < 1) {
		return nil, errBadCursor
	}
	entries, err := a.Store.NotifyLog(ctx, before, limit+1)
	entries, next := cutPage(entries, limit, func(last store.NotifyEntry) string { return strconv.FormatInt(last.ID, 10) })
	return &wire.NotifyLogPage{Next: next, Entries: wire.List(entries, func(e store.NotifyEntry) wire.NotifyLogEntry {
		return wire.NotifyLogEntry{
			ID: e.ID, TS: e.At.Seconds(), SessionID: e.SessionID, Kind: e.Kind, Title: e.Title, Body: e.Body,
			Result: e.Result, Reason: e.Reason, Channel: e.Channel, Target: e.Target,
		}
	})}, err
}

func errorText(err error) string {
	if err == nil {
		return ""
	}
	return err.Error()
}
