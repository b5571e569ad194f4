package daemon

import (
	"context"
	"log/slog"

	"whowaits/internal/agent"
	"whowaits/internal/config"
	"whowaits/internal/source/hook"
)

// clearHooks takes the text of excluded folders out of what the hooks have recorded. It
// comes after the folders are published, so that no hook puts any back.
func clearHooks(ctx context.Context, feeds []agent.Feed, retention *config.Retention) {
	for _, feed := range feeds {
		if plugin, ok := feed.(*hook.PluginFeed); ok {
			feed = plugin.Feed
		}
		if hooks, ok := feed.(*hook.Feed); ok {
			if err := hooks.Exclude(ctx, retention.MayCover); err != nil {
				slog.Warn("the hooks' files may hold text of an excluded folder, or its asks may show without text", "error", err)
			}
		}
	}
}
