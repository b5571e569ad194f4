package daemon

import (
	"testing"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/server/wire"
)

func TestAMuteTakesAFolderAsPeopleTypeIt(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	mute := func(directory string, muted bool) int {
		return r.do("PUT", notifications+"/mutes", agenttest.Line(object{"directory": directory, "muted": muted})).Status
	}
	equal(t, "muting", []int{mute("~/src/shop/", true), mute(r.Path("src/shop"), true), mute("~", true)}, []int{204, 204, 204})
	equal(t, "muted", get[wire.Notifications](r, notifications).Muted, []string{r.Path(""), r.Path("src/shop")})
	equal(t, "no home of ours", []int{mute("~ann/shop", true), mute("shop", true)}, []int{400, 400})
	equal(t, "unmuting", []int{mute("~/src/shop", false), mute("~/", false)}, []int{204, 204})
	equal(t, "left", get[wire.Notifications](r, notifications).Muted, []string{})
}
