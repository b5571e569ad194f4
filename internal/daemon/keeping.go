package daemon

import (
	"context"

	"whowaits/internal/config"
	"whowaits/internal/history/ingest"
	"whowaits/internal/store"
)

// keep applies the retention period and the excluded folders. It comes before anything
// reads the history, so that nothing of an excluded folder is ever shown from there.
func keep(ctx context.Context, history *store.Store, settings *config.Settings) error {
	removed, err := history.Keep(ctx, keeping(settings))
	ingest.LogRemovals("exclude", removed)
	return err
}

func keeping(settings *config.Settings) store.Keeping {
	k := &settings.Keeping
	return store.Keeping{Period: k.Period(), Excluded: k.Excluded, Covering: k.Covering, Origin: settings.File}
}
