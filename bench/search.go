//go:build unix

package main

import (
	"context"
	"net/url"
	"time"

	"whowaits/e2e/harness"
)

// slowPhrase is of common words that never meet, so that every text must be read.
const slowPhrase = `"of of of of of of"`

// search times the first page of some searches, once it has seen that the hits are right.
func (b *bench) search(ctx context.Context, d *harness.Daemon) error {
	if err := d.FindPlanted(ctx, b.truth); err != nil {
		return err
	}
	const word, phrase = 5 * time.Millisecond, 40 * time.Millisecond
	for _, s := range []struct {
		name, text string
		limit      time.Duration
	}{
		{"a word in one session", "quokkafjord", word},
		{"a rare word in prompts", "zyxwombat", word},
		{"a rare word in tool output", "xylophqux", word},
		{"a rare CJK word", "麒麟", word},
		{"the commonest word", "the", word},
		{"a common phrase", `"the test"`, phrase},
	} {
		took, err := timeGets(ctx, d, "/api/search?q="+url.QueryEscape(s.text))
		if err != nil {
			return err
		}
		b.report.spread("Search, "+s.name, took, s.limit)
	}
	began := time.Now()
	_, err := d.Found(ctx, slowPhrase)
	if err != nil {
		return err
	}
	b.report.limited("Search to the end, for common words that never meet", time.Since(began).Seconds(), 4, seconds)
	return nil
}
