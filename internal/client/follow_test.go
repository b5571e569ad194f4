package client

import (
	"context"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
)

func TestFollowAppliesChangesInOrder(t *testing.T) {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `event: snapshot
data: {"sessions":[{"id":"a","status":"done"},{"id":"b","status":"working"}],"fleet":{"outage":"down"}}

: heartbeat

event: change
data: {"sessions":[{"id":"b","status":"blocked"},{"id":"c","status":"blocked","since":5}]}

event: change
data: {"removed":["b"]}

`)
	}))
	defer server.Close()
	var got []string
	for view, err := range New(server.URL, "").Follow(t.Context()) {
		if err != nil {
			got = append(got, err.Error())
			continue
		}
		line := []string{view.Fleet.Outage}
		for _, row := range view.Sessions {
			line = append(line, row.ID+":"+row.Status)
		}
		got = append(got, strings.Join(line, " "))
	}
	want := []string{"down a:done b:working", "down c:blocked b:blocked a:done", "down c:blocked a:done", errStreamEnded.Error()}
	if !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

// silentDaemon opens a stream and never writes to it.
type silentDaemon struct{}

func (silentDaemon) RoundTrip(r *http.Request) (*http.Response, error) {
	body, stream := io.Pipe()
	context.AfterFunc(r.Context(), func() { _ = stream.Close() })
	return &http.Response{StatusCode: http.StatusOK, Body: body}, nil
}

func TestFollowEndsWhenTheDaemonFallsSilent(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := New("http://127.0.0.1", "")
		c.http = &http.Client{Transport: silentDaemon{}}
		var last error
		for _, err := range c.Follow(t.Context()) {
			last = err
		}
		if !errors.Is(last, errStreamEnded) {
			t.Errorf("got %v", last)
		}
	})
}
