package push

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"whowaits/internal/notify/channel"
	"whowaits/internal/notify/push/pushtest"
)

func subscribe(t *testing.T, contact string) (*Browser, *pushtest.Receiver) {
	t.Helper()
	identity, err := NewIdentity()
	if err != nil {
		t.Fatal(err)
	}
	identity.Contact = contact
	r := pushtest.New(t, identity.PublicKey)
	return New(identity, "phone", Subscription{r.Endpoint, r.P256dh, r.Auth}), r
}

func TestOneTokenNamesTheContactForSeveralPushes(t *testing.T) {
	for contact, want := range map[string]string{"": noContact, "mailto:me@example.org": "mailto:me@example.org", "https://box.example": "https://box.example"} {
		browser, r := subscribe(t, contact)
		for range 2 {
			if err := browser.Send(t.Context(), channel.Message{Kind: channel.Test}); err != nil {
				t.Fatal(err)
			}
		}
		first, second := r.Next(), r.Next()
		if first.Contact != want || first.Header.Get("Authorization") != second.Header.Get("Authorization") {
			t.Errorf("want one token for %s, got %s in %v and %v", want, first.Contact, first.Header, second.Header)
		}
	}
}

func TestTheLargestMessagesFit(t *testing.T) {
	browser, r := subscribe(t, "")
	title, long := strings.Repeat("<", channel.MaxTitle), "/"+strings.Repeat("x", 3000)
	for _, m := range []channel.Message{
		{Title: title, Body: strings.Repeat("<", channel.MaxBody), Sessions: slices.Repeat([]string{strings.Repeat("s", 36)}, 500)},
		{Title: title, Body: strings.Repeat("<", channel.MaxBody), Tag: strings.Repeat("0", 32), Path: long},
		{Title: title, Body: "short", Path: long, Sessions: []string{long}},
	} {
		if err := browser.Send(t.Context(), m); err != nil {
			t.Fatal(err)
		}
		var got payload
		if err := json.Unmarshal(r.Next().Payload, &got); err != nil || got.Title != title || !strings.HasPrefix(got.Body, m.Body[:5]) {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestWhichSubscriptionsAreTaken(t *testing.T) {
	browser, _ := subscribe(t, "")
	good := browser.subscription
	for endpoint, want := range map[string]bool{
		"https://push.example/x": true, "http://127.0.0.1:9/x": true, "http://localhost/x": true, "http://[::1]/x": true,
		"http://push.example/x": false, "http://localhost.example/": false, "https://me:pw@push.example/": false,
		"ftp://127.0.0.1/": false, "https:///x": false, "": false, "https://push.example/\n": false,
	} {
		if err := (Subscription{endpoint, good.P256dh, good.Auth + "=="}).Check(); (err == nil) != want {
			t.Errorf("%q: got %v", endpoint, err)
		}
	}
	for _, bad := range []Subscription{{good.Endpoint, good.Auth, good.Auth}, {good.Endpoint, good.P256dh, "c2hvcnQ"}, {good.Endpoint, "!", "!"}} {
		if bad.Check() == nil {
			t.Errorf("took %+v", bad)
		}
	}
}

func TestSafariIsSentNoClearing(t *testing.T) {
	for endpoint, want := range map[string]bool{"https://web.push.apple.com/x": false, "https://push.example/x": true} {
		if got := New(Identity{}, "", Subscription{Endpoint: endpoint}).Traits().Clears; got != want {
			t.Errorf("%s: clears is %v", endpoint, got)
		}
	}
}
