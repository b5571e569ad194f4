package cli

import (
	"strings"
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func TestAwayArguments(t *testing.T) {
	for args, want := range map[string]*wire.AwayRequest{"": nil, "off": {}, "on": {On: true}, "on 1h30m": {On: true, Minutes: 90}} {
		got, err := awayRequest(strings.Fields(args))
		agenttest.Equal(t, "away "+args, []any{got, err}, []any{want, nil})
	}
	for _, args := range []string{"yes", "off 1h", "on 45", "on 13h", "on -1h", "on 10s", "on 1h 2h"} {
		if got, err := awayRequest(strings.Fields(args)); err == nil {
			t.Errorf("away %s gives %+v", args, got)
		}
	}
}
