//go:build unix

package main

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/e2e/harness"
)

const (
	loadConnections = 4
	loadRounds      = 15
	loadSpan        = 200 * time.Millisecond
	pollPause       = 4 * time.Millisecond
)

// rival is a bare handler, in a process of its own, that gives the daemon's live state.
type rival struct {
	*harness.Process
	addr, path string
}

// startRival waits until the daemon's live state has so many rows, and copies it.
func (b *bench) startRival(ctx context.Context, d *harness.Daemon, rows int) (*rival, error) {
	r := &rival{path: b.sessionsRoute() + "/live-state"}
	var body json.RawMessage
	for began := time.Now(); gjson.GetBytes(body, "sessions.#").Int() != int64(rows); time.Sleep(10 * time.Millisecond) {
		if time.Since(began) > 10*time.Second {
			return nil, fmt.Errorf("live state lacks some of %d sessions: %s", rows, body)
		}
		if err := d.Get(ctx, r.path, &body); err != nil {
			return nil, err
		}
	}
	self, err := os.Executable()
	if err != nil {
		return nil, err
	}
	if r.Process, err = harness.Start(exec.CommandContext(ctx, self, "-bare", string(body))); err != nil {
		return nil, err
	}
	line, err := r.AwaitOutput(ctx, regexp.MustCompile(`127\.0\.0\.1:\d+\n`))
	if err != nil {
		r.Stop(os.Kill)
		return nil, err
	}
	r.addr = strings.TrimSpace(line)
	return r, nil
}

// liveState compares the requests that the daemon answers in a second with those of a
// bare handler. They take turns, so that both meet the same noise.
func (b *bench) liveState(ctx context.Context, d *harness.Daemon, rows int) error {
	bare, err := b.startRival(ctx, d, rows)
	if err != nil {
		return err
	}
	defer bare.Stop(os.Kill)
	var rates, ratios []float64
	for range loadRounds {
		ours, err := load(ctx, d.Addr(), bare.path)
		if err != nil {
			return err
		}
		theirs, err := load(ctx, bare.addr, bare.path)
		if err != nil {
			return err
		}
		rates, ratios = append(rates, ours), append(ratios, ours/theirs)
	}
	slices.Sort(rates)
	slices.Sort(ratios)
	b.report.add("Live state", fmt.Sprintf("%.0f requests/s", rates[loadRounds/2]))
	b.report.atLeast("Live state over a bare handler", ratios[loadRounds/2], 0.7, percent)
	return nil
}

// liveStateWhileIndexing polls the daemon and a bare handler in turn, until the index is complete.
func (b *bench) liveStateWhileIndexing(ctx context.Context, d *harness.Daemon, rows int) error {
	bare, err := b.startRival(ctx, d, rows)
	if err != nil {
		return err
	}
	defer bare.Stop(os.Kill)
	indexed := make(chan error, 1)
	go func() { indexed <- d.AwaitIndex(ctx) }()
	clients := []harness.Client{d.Client, harness.NewClient("http://"+bare.addr, "")}
	var took [2]samples
	for len(indexed) == 0 || len(took[0]) == 0 {
		for i, client := range clients {
			time.Sleep(pollPause)
			began := time.Now()
			if err := client.Get(ctx, bare.path, nil); err != nil {
				return err
			}
			took[i] = append(took[i], time.Since(began))
		}
	}
	b.report.tail("Live state during the cold index", took[0], 99, 5*time.Millisecond)
	b.report.add("A bare handler meanwhile", took[1].upTo(99))
	return <-indexed
}

// serveBare answers every request with body, on a loopback port that it prints.
func serveBare(body []byte) error {
	listener, err := (&net.ListenConfig{}).Listen(context.Background(), "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	fmt.Println(listener.Addr())
	return http.Serve(listener, http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(body) // it fails only if the client has left
	}))
}

// load returns how many requests a second addr answers.
func load(ctx context.Context, addr, path string) (float64, error) {
	request := fmt.Appendf(nil, "GET %s HTTP/1.1\r\nHost: %s\r\nAuthorization: Bearer %s\r\n\r\n", path, addr, harness.Token)
	counts, failures := make([]int, loadConnections), make([]error, loadConnections)
	var connections sync.WaitGroup
	began := time.Now()
	for i := range counts {
		connections.Go(func() { counts[i], failures[i] = repeat(ctx, addr, request, began.Add(loadSpan)) })
	}
	connections.Wait()
	total := 0
	for _, n := range counts {
		total += n
	}
	return float64(total) / time.Since(began).Seconds(), errors.Join(failures...)
}

// repeat sends a request over one connection until a moment, and counts the answers.
// An http.Client costs more than either server, and would hide their difference.
func repeat(ctx context.Context, addr string, request []byte, until time.Time) (n int, err error) {
	conn, err := (&net.Dialer{}).DialContext(ctx, "tcp", addr)
	if err != nil {
		return 0, err
	}
	defer conn.Close()
	for answers := bufio.NewReader(conn); time.Now().Before(until); n++ {
		if _, err := conn.Write(request); err != nil {
			return n, err
		}
		answer, err := http.ReadResponse(answers, nil)
		if err != nil {
			return n, err
		}
		_, err = io.Copy(io.Discard, answer.Body)
		if err = errors.Join(err, answer.Body.Close()); err != nil {
			return n, err
		}
		if answer.StatusCode != http.StatusOK {
			return n, fmt.Errorf("%s answered %s", addr, answer.Status)
		}
	}
	return n, nil
}
