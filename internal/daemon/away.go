package daemon

import (
	"whowaits/internal/agent"
	"whowaits/internal/install/setup"
	"whowaits/internal/source/hook"
)

func awayMode(agents agent.Set, o Options) hook.AwayMode {
	data := o.Settings.Data
	if o.Demo { // its agents need no setup
		return hook.AwayMode{Data: data}
	}
	return hook.AwayMode{Data: data, Obstacle: func() string { return setup.AwayObstacle(agents, data) }}
}
