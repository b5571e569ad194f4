package daemon

import (
	"context"

	"whowaits/internal/agent"
	"whowaits/internal/config"
	"whowaits/internal/history/ingest"
	"whowaits/internal/history/store"
	"whowaits/internal/sys"
)

// keep applies the retention period and the excluded folders. It comes before anything
// reads the history, so that nothing of an excluded folder is ever shown from there.
func keep(ctx context.Context, history *store.Store, settings *config.Settings, agents []agent.Agent) error {
	if err := history.Locate(ctx, func(client, transcript string) string { return directoryOf(agents, client, transcript) }); err != nil {
		return err
	}
	if _, err := history.Keep(ctx, retention(settings)); err != nil {
		return err
	}
	ingest.LogHidden(ctx, history)
	return nil
}

func directoryOf(agents []agent.Agent, client, transcript string) string {
	for _, a := range agents {
		for _, log := range a.Logs {
			if a.Name == client && log.Directory != nil && sys.Within(transcript, log.Root) {
				return log.Directory(transcript)
			}
		}
	}
	return ""
}

func retention(settings *config.Settings) store.Retention {
	k := &settings.Retention
	return store.Retention{Period: k.Period(), Excluded: k.Excluded, Covering: k.Covering, Origin: settings.File}
}
