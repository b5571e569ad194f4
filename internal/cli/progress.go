package cli

import (
	"context"
	"fmt"
	"io"
	"time"

	"github.com/charmbracelet/x/ansi"

	"whowaits/internal/session"
	"whowaits/internal/sys"
)

// progressStep is how often progress is looked at.
const progressStep = 200 * time.Millisecond

const waitingForRoom = "waiting for room on the disk"

// progressLine shows work that goes on: on one line if that can be redrawn, and otherwise
// with a line every two seconds, if there is news.
type progressLine struct {
	to      io.Writer
	shown   string
	shownAt time.Time
}

func (p *progressLine) show(text string) {
	switch width := terminalWidth(p.to); {
	case text == p.shown:
		return
	case width > 0:
		printf(p.to, "\x1b[K%s\r", ansi.Truncate(text, width-1, "…"))
	case time.Since(p.shownAt) < 2*time.Second:
		return
	default:
		printf(p.to, "%s\n", text)
	}
	p.shown, p.shownAt = text, time.Now()
}

// erase makes way for other output.
func (p *progressLine) erase() {
	if p.shown != "" && terminalWidth(p.to) > 0 {
		printf(p.to, "\r\x1b[K")
	}
}

// progressWords says what the index is doing. New transcripts go before what is read again.
func progressWords(p session.Progress) (words string) {
	switch {
	case p.ReindexTotal > 0 && p.Done == p.Total:
		words = fmt.Sprintf("Reading sessions again: %d of %d", p.ReindexDone, p.ReindexTotal)
	case p.Total > 0:
		words = fmt.Sprintf("Indexing transcripts: %d of %d", p.Done, p.Total)
	}
	if p.DiskFull && words != "" {
		words += ", " + waitingForRoom
	}
	return words
}

// reportProgress follows the index from a daemon's start until it is complete.
func (a *app) reportProgress(ctx context.Context, read func() session.Progress) {
	line, began, again := progressLine{to: a.Stdout}, time.Now(), 0
	for sys.Sleep(ctx, progressStep) {
		p := read()
		again = max(again, p.ReindexTotal)
		if !p.Complete {
			if words := progressWords(p); words != "" {
				line.show(words)
			}
			continue
		}
		line.erase()
		took := time.Since(began).Round(progressStep)
		transcripts, sessions := session.Plural(p.Total, "transcript"), session.Plural(again, "session")
		switch {
		case p.Total > 0 && again > 0:
			printf(a.Stdout, "Indexed %s, and read %s again, in %s.\n", transcripts, sessions, took)
		case p.Total > 0:
			printf(a.Stdout, "Indexed %s in %s.\n", transcripts, took)
		case again > 0:
			printf(a.Stdout, "Read %s again in %s.\n", sessions, took)
		default:
			printf(a.Stdout, "No transcripts found yet. Start an agent, or try \"whowaits serve --demo\".\n")
		}
		return
	}
}
