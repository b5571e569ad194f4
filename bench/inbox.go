//go:build unix

package main

import (
	"context"
	"encoding/json"
	"os"
	"syscall"
	"time"

	"whowaits/e2e/harness"
	"whowaits/internal/auth"
)

const chooseLimit = 100 * time.Millisecond

// inbox times choosing each of the demo's rows, until Chromium has drawn the session beside the list.
func (b *bench) inbox(ctx context.Context) error {
	if err := os.MkdirAll(b.home, 0o700); err != nil {
		return err
	}
	d, err := harness.Serve(ctx, b.bin, harness.Env(b.home), "--demo")
	if err != nil {
		return err
	}
	defer d.Stop(syscall.SIGTERM)
	if err := d.AwaitIndex(ctx); err != nil {
		return err
	}
	pairing, err := d.NewPairing(ctx, auth.Admin)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, 3*time.Minute)
	defer cancel()
	out, err := b.script(ctx, "choose.mjs", auth.Link(d.URL, pairing.Code)).Output()
	if err != nil {
		return err
	}
	var choices map[string][]struct{ Title, Conversation float64 }
	if err := json.Unmarshal(out, &choices); err != nil {
		return err
	}
	for _, how := range []string{"key", "click"} {
		var title, conversation samples
		for _, ms := range choices[how] {
			title = append(title, time.Duration(ms.Title*float64(time.Millisecond)))
			conversation = append(conversation, time.Duration(ms.Conversation*float64(time.Millisecond)))
		}
		b.report.tail("Row chosen by "+how+", to its title and ask", title, 95, chooseLimit)
		b.report.tail("Row chosen by "+how+", to its conversation", conversation, 95, chooseLimit)
	}
	return nil
}
