// Package clienttest reads through the typed client, and fails the test if that fails.
package clienttest

import (
	"net/url"
	"strings"
	"testing"

	"whowaits/internal/client"
	"whowaits/internal/server/wire"
)

// Reader has the client's reads. A query is in pieces such as "limit=2", encoded as in a URL.
type Reader struct {
	T      testing.TB
	Client *client.Client
}

// must takes the results of a call, and returns a function that yields its answer or fails the test.
func must[T any](answer T, err error) func(testing.TB) T {
	return func(t testing.TB) T {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
		return answer
	}
}

func (r Reader) values(query []string) url.Values {
	r.T.Helper()
	return must(url.ParseQuery(strings.Join(query, "&")))(r.T)
}

// Live is the client's Live.
func (r Reader) Live() wire.LiveView {
	r.T.Helper()
	return must(r.Client.Live(r.T.Context()))(r.T)
}

// Sessions is the client's Sessions.
func (r Reader) Sessions(query ...string) wire.SessionPage {
	r.T.Helper()
	return must(r.Client.Sessions(r.T.Context(), r.values(query)))(r.T)
}

// Session is the client's Session.
func (r Reader) Session(id string) wire.Session {
	r.T.Helper()
	return must(r.Client.Session(r.T.Context(), id))(r.T)
}

// Messages is the client's Messages.
func (r Reader) Messages(id string, query ...string) wire.MessagePage {
	r.T.Helper()
	return must(r.Client.Messages(r.T.Context(), id, r.values(query)))(r.T)
}

// Calls is the client's Calls.
func (r Reader) Calls(id string, query ...string) wire.CallPage {
	r.T.Helper()
	return must(r.Client.Calls(r.T.Context(), id, r.values(query)))(r.T)
}

// Acts is the client's Acts.
func (r Reader) Acts(id string, query ...string) wire.ActPage {
	r.T.Helper()
	return must(r.Client.Acts(r.T.Context(), id, r.values(query)))(r.T)
}

// Transcript is the client's Transcript.
func (r Reader) Transcript(id string) wire.Transcript {
	r.T.Helper()
	return must(r.Client.Transcript(r.T.Context(), id))(r.T)
}

// Resume is the client's Resume.
func (r Reader) Resume(id string) wire.Resume {
	r.T.Helper()
	return must(r.Client.Resume(r.T.Context(), id))(r.T)
}

// Search is the client's Search.
func (r Reader) Search(query ...string) wire.SearchPage {
	r.T.Helper()
	return must(r.Client.Search(r.T.Context(), r.values(query)))(r.T)
}

// Timeline is the client's Timeline.
func (r Reader) Timeline(query ...string) wire.TimelinePage {
	r.T.Helper()
	return must(r.Client.Timeline(r.T.Context(), r.values(query)))(r.T)
}

// Stats is the client's Stats.
func (r Reader) Stats(query ...string) wire.Stats {
	r.T.Helper()
	return must(r.Client.Stats(r.T.Context(), r.values(query)))(r.T)
}

// Digest is the client's Digest.
func (r Reader) Digest(query ...string) wire.Digest {
	r.T.Helper()
	return must(r.Client.Digest(r.T.Context(), r.values(query)))(r.T)
}
