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

func (r Reader) check(err error) {
	r.T.Helper()
	if err != nil {
		r.T.Fatal(err)
	}
}

func (r Reader) values(query []string) url.Values {
	r.T.Helper()
	values, err := url.ParseQuery(strings.Join(query, "&"))
	r.check(err)
	return values
}

// Live is the client's Live.
func (r Reader) Live() wire.LiveView {
	r.T.Helper()
	answer, err := r.Client.Live(r.T.Context())
	r.check(err)
	return answer
}

// Sessions is the client's Sessions.
func (r Reader) Sessions(query ...string) wire.SessionPage {
	r.T.Helper()
	answer, err := r.Client.Sessions(r.T.Context(), r.values(query))
	r.check(err)
	return answer
}

// Session is the client's Session.
func (r Reader) Session(id string) wire.Session {
	r.T.Helper()
	answer, err := r.Client.Session(r.T.Context(), id)
	r.check(err)
	return answer
}

// Messages is the client's Messages.
func (r Reader) Messages(id string, query ...string) wire.MessagePage {
	r.T.Helper()
	answer, err := r.Client.Messages(r.T.Context(), id, r.values(query))
	r.check(err)
	return answer
}

// Calls is the client's Calls.
func (r Reader) Calls(id string, query ...string) wire.CallPage {
	r.T.Helper()
	answer, err := r.Client.Calls(r.T.Context(), id, r.values(query))
	r.check(err)
	return answer
}

// Acts is the client's Acts.
func (r Reader) Acts(id string, query ...string) wire.ActPage {
	r.T.Helper()
	answer, err := r.Client.Acts(r.T.Context(), id, r.values(query))
	r.check(err)
	return answer
}

// Transcript is the client's Transcript.
func (r Reader) Transcript(id string) wire.Transcript {
	r.T.Helper()
	answer, err := r.Client.Transcript(r.T.Context(), id)
	r.check(err)
	return answer
}

// Resume is the client's Resume.
func (r Reader) Resume(id string) wire.Resume {
	r.T.Helper()
	answer, err := r.Client.Resume(r.T.Context(), id)
	r.check(err)
	return answer
}

// Search is the client's Search.
func (r Reader) Search(query ...string) wire.SearchPage {
	r.T.Helper()
	answer, err := r.Client.Search(r.T.Context(), r.values(query))
	r.check(err)
	return answer
}

// Timeline is the client's Timeline.
func (r Reader) Timeline(query ...string) wire.TimelinePage {
	r.T.Helper()
	answer, err := r.Client.Timeline(r.T.Context(), r.values(query))
	r.check(err)
	return answer
}

// Stats is the client's Stats.
func (r Reader) Stats(query ...string) wire.Stats {
	r.T.Helper()
	answer, err := r.Client.Stats(r.T.Context(), r.values(query))
	r.check(err)
	return answer
}

// Digest is the client's Digest.
func (r Reader) Digest(query ...string) wire.Digest {
	r.T.Helper()
	answer, err := r.Client.Digest(r.T.Context(), r.values(query))
	r.check(err)
	return answer
}
