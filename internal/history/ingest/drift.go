package ingest

import (
	"bytes"
	"cmp"
	"context"
	"database/sql"
	"slices"
	"strings"
	"time"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// What counts as an agent's newest records. docs/sources.md states these.
const (
	sampleFiles   = 8
	sampleRecords = 200
	sampleSpan    = 24 * time.Hour // before the very newest
	sampleBytes   = 1 << 20        // of the end of each file

	leastUnknown   = 10
	unknownPercent = 20
)

// Sample is what the parser makes of an agent's newest records. They are read anew for it, so
// it needs nothing stored, and no upgrade or restart leaves it out of date.
type Sample struct {
	Version          string // of the agent that wrote them; empty if they do not say
	Records, Unknown int
}

// Drifts reports whether so many are unknown that the agent's format must have changed.
func (s Sample) Drifts() bool {
	return s.Unknown >= leastUnknown && 100*s.Unknown >= unknownPercent*s.Records
}

// Newest are an agent's transcript files that changed last, newest first.
type Newest []datedPath

type datedPath struct {
	path     string
	modified session.Time
}

// Note considers a file that has changed.
func (n *Newest) Note(path string, modified session.Time) {
	all := slices.DeleteFunc(*n, func(f datedPath) bool { return f.path == path })
	at, _ := slices.BinarySearchFunc(all, modified, func(f datedPath, t session.Time) int { return cmp.Compare(t, f.modified) })
	if at < sampleFiles {
		all = slices.Insert(all, at, datedPath{path, modified})
	}
	*n = all[:min(len(all), sampleFiles)]
}

// dated is a Sample of one record, or of one session in a database.
type dated struct {
	Sample
	at session.Time
}

// Sample reads the newest records of these files, and of a's databases, less those of excluded
// folders. It passes over what cannot be read, which Health tells of.
func (n Newest) Sample(ctx context.Context, a agent.Agent, excluded func(directory string) bool) (sum Sample) {
	c := &client{Agent: a}
	var all []dated
	for _, f := range n {
		if l := c.logAt(f.path); l != nil {
			all = append(all, (&file{path: f.path, modified: f.modified, log: &log{Log: *l, client: c}}).lastRecords(excluded)...)
		}
	}
	for _, d := range a.Databases {
		all = append(all, newDatabase(d, c).lastSessions(ctx, excluded)...)
	}
	slices.SortStableFunc(all, func(a, b dated) int { return cmp.Compare(b.at, a.at) })
	for _, r := range all {
		if sum.Records >= sampleRecords || all[0].at.Sub(r.at) > sampleSpan {
			break
		}
		// What an older version wrote must not hide what a new one does.
		sum.Version = cmp.Or(sum.Version, r.Version)
		if r.Version == sum.Version || r.Version == "" {
			sum.Records, sum.Unknown = sum.Records+r.Records, sum.Unknown+r.Unknown
		}
	}
	return sum
}

// lastRecords returns the records at the end of f, the last first.
func (f *file) lastRecords(excluded func(string) bool) (all []dated) {
	src, err := openSource(f.path)
	if err != nil {
		return nil
	}
	defer src.close()
	first, _, _ := src.firstLine() // it may be all that names the version and the folder
	p := f.log.newParsing(f.path, f.log.Identify(f.path, first))
	whole := f.isDocument() || f.log.Rewritten != nil
	cut := !whole && src.stamp.Size > sampleBytes
	if src.compressed() || whole && src.stamp.Size > maxLine { // an agent packs only what is old
		return nil
	}
	if cut {
		src.position = src.stamp.Size - sampleBytes
	}
	var content []byte
	if f.log.Rewritten != nil {
		content, _ = f.asJournal(src)
	} else {
		content, _, _ = src.take(maxLine, &arena{})
	}
	if cut {
		_ = p.takeLines(strings.NewReader(first+"\n"), &readPosition{}, maxLine)
		_, content, _ = bytes.Cut(content, []byte("\n"))
	}
	var at session.Time
	_, _ = f.log.allRecords(bytes.NewReader(content), f.kind(), func(r record) error { // memory cannot fail
		before := p.skipped
		p.take(r, 0)
		if _, date := f.log.keyOf(r.text); date != 0 {
			at = min(date, f.modified)
		}
		if r.kind == wholeRecord {
			unknown := min(p.skipped.Unknown+p.skipped.Failed-before.Unknown-before.Failed, 1)
			all = append(all, dated{Sample{p.batch.Details.ClientVersion, 1, unknown}, at})
		}
		return nil
	})
	if excluded(p.batch.Details.Directory) {
		return nil
	}
	// Records that have no date, as new kinds may not, go by the one before or else the one after.
	slices.Reverse(all)
	at = f.modified
	for i := range all {
		at = cmp.Or(all[i].at, at)
		all[i].at = at
	}
	return all[:min(len(all), sampleRecords)]
}

// lastSessions returns the sessions of d that changed last. Its rows can be read only from a session's start.
func (d *database) lastSessions(ctx context.Context, excluded func(string) bool) (all []dated) {
	defer d.snapshots.close()
	_ = d.snapshots.read(ctx, func(tx *sql.Tx) error {
		all = nil
		listings, err := d.List(ctx, tx)
		slices.SortFunc(listings, func(a, b agent.Listing) int { return cmp.Compare(b.Updated, a.Updated) })
		for _, l := range listings[:min(len(listings), sampleFiles)] {
			var b session.Batch
			read, err := d.NewReader(l.ID).Read(ctx, tx, sampleBytes, &b)
			if err == nil && !excluded(b.Details.Directory) {
				unknown := b.Unknown + read.Failed
				all = append(all, dated{Sample{b.Details.ClientVersion, max(bytes.Count(read.Lines, []byte("\n")), unknown), unknown}, l.Updated})
			}
		}
		return err
	})
	return all
}
