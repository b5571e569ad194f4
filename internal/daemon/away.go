package daemon

import (
	"whowaits/internal/agent"
	"whowaits/internal/install/setup"
	"whowaits/internal/source/hook"
)

func awayMode(agents agent.Set, data string) hook.AwayMode {
	return hook.AwayMode{Data: data, Obstacle: func() string { return setup.AwayObstacle(agents, data) }}
}
