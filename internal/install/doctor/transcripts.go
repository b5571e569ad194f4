package doctor

import (
	"context"
	"strings"

	"whowaits/internal/agent"
	"whowaits/internal/history/ingest"
	"whowaits/internal/session"
)

// transcripts returns each source's health, by its Key. Its problems include the status
// files that cannot be read.
func (d Doctor) transcripts(ctx context.Context) (map[string]ingest.Health, error) {
	byKey := map[string]ingest.Health{}
	if d.watching() {
		all, err := d.Transcripts(ctx)
		if err != nil {
			return nil, err
		}
		for _, h := range all {
			byKey[h.Client] = h
		}
	}
	for _, a := range d.Sources {
		t := tally{byKey[a.Key()]}
		if !d.watching() {
			t.Health = survey(a)
		}
		for _, feed := range a.Feeds {
			if folder, ok := feed.(*agent.FolderFeed); ok {
				t.statusFiles(folder.Dir)
			}
		}
		byKey[a.Key()] = t.Health
	}
	return byKey, nil
}

func checkTranscripts(h ingest.Health) Check {
	var present, all []string
	for _, location := range h.Locations {
		all = append(all, location.Path)
		if location.Exists {
			present = append(present, location.Path)
		}
	}
	check := Check{Name: "Transcripts", State: OK, SpokeAt: h.LastRead.Seconds()}
	if h.Files == 0 || len(present) == 0 {
		check.State, check.Detail = Absent, "none in "+strings.Join(all, " or ")
	} else {
		check.Detail = session.Plural(h.Files, "file") + " at " + strings.Join(present, " and ")
	}
	if h.UnknownRecords > 0 {
		check.Detail += "; ignored " + session.Plural(h.UnknownRecords, "record") + " of unknown type"
	}
	if len(h.Problems) > 0 {
		check.State, check.Detail = Attention, check.Detail+"; not all could be read"
	}
	return check
}
