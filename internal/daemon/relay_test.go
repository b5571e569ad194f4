//go:build unix

package daemon

import (
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/history/store/pgtest"
	"whowaits/internal/notify/push/pushtest"
	"whowaits/internal/server/wire"
)

func TestAHostedSessionIsAnsweredFromAnotherMachine(t *testing.T) {
	t.Parallel()
	_, url := pgtest.ForTest(t)
	server, laptop := newHostRig(t, "MACHINE=server", "DB="+url), newMember(t, "laptop", url)
	laptop.trustShop()
	laptop.start().awaitMachine("server", true)
	s, phone := server.thread(), laptop.pair("operator")
	laptop.await(s.id, "idle")
	post := func(route, format string, args ...any) string {
		return laptop.do("POST", "/api/agents/"+s.id+route, fmt.Sprintf(format, args...), "Authorization", phone).refusal()
	}

	equal(t, "an empty reply", post("/reply", `{"text":" "}`), "400 empty_reply")
	equal(t, "reply", post("/reply", `{"text":"Test it [permission]"}`), "200 ")
	ask := laptop.await(s.id, "blocked").Ask
	equal(t, "reply to a dialog", post("/reply", `{"text":"yes"}`), "409 dialog_open")
	equal(t, "focus", post("/focus", ""), "409 no_terminal")
	equal(t, "a wrong option", post("/answer", `{"ask_id":%q,"decision":"allow","option_id":"x"}`, ask.ID), "400 invalid_answer")
	equal(t, "allow", post("/answer", `{"ask_id":%q,"decision":"allow"}`, ask.ID), "200 ")
	equal(t, "again", post("/answer", `{"ask_id":%q,"decision":"deny"}`, ask.ID), "409 stale_ask")
	laptop.await(s.id, "done")
	equal(t, "seen", post("/seen", ""), "204 ")
	equal(t, "once it is seen", server.row(s.id).Status, "idle")

	var acts []wire.Act
	laptop.eventually("both are on record", func() bool {
		acts = laptop.api().Acts(s.id).Answers
		return len(acts) == 2
	})
	equal(t, "who answered", []string{acts[0].Decision, acts[0].DeviceID, acts[0].Device}, []string{"allow", laptop.me(phone).ID, "device"})

	equal(t, "the workspace API", laptop.do("POST", "/session/"+s.id+"/prompt", promptOf("hi")).refusal(), "409 other_machine")
	equal(t, "loading it", laptop.do("POST", "/session/"+s.id+"/load", "{}").refusal(), "409 other_machine")
	equal(t, "resuming it", laptop.do("GET", "/api/agents/"+s.id+"/resume", "").refusal(), "409 not_resumable")
	equal(t, "its original", laptop.do("GET", "/api/agents/"+s.id+"/export?format=original", "").refusal(), "409 no_original")

	server.claudeSays("left", "waiting", time.Now())
	laptop.await("left", "blocked")
	server.stop()
	laptop.awaitMachine("server", false)
	equal(t, "a stopped machine", laptop.do("POST", "/api/agents/left/reply", `{"text":"hi"}`).refusal(), "503 machine_unreachable")
	equal(t, "seeing its result", laptop.do("POST", "/api/agents/left/seen", "").refusal(), "503 machine_unreachable")
}

func TestDevicesAndNotificationsHoldOnEveryMachineAndThroughAnOutage(t *testing.T) {
	t.Parallel()
	postgres, url := pgtest.ForTest(t)
	laptop, server := newMember(t, "laptop", url), newMember(t, "server", url)
	for _, r := range []*rig{laptop, server} {
		r.vars["WHOWAITS_NOTIFY_GRACE"], r.vars["WHOWAITS_NOTIFY_BURST"] = "0s", "0s"
		r.start()
	}
	server.awaitMachine("laptop", true)
	status := func(r *rig, authorization string) int {
		return r.do("GET", "/api/me", "", "Authorization", authorization).Status
	}
	remembers := func(file, text string) {
		server.eventually(file+" has "+text, func() bool {
			content, _ := os.ReadFile(server.Path(".local/share/whowaits/" + file))
			return strings.Contains(string(content), text)
		})
	}

	// A code of one machine pairs at another, once, and a revocation reaches every stream.
	code := `{"code":"` + decode[wire.Pairing](t, laptop.do("POST", "/api/pairings", `{"role":"read_only"}`)).Code + `"}`
	lost := "Bearer " + decode[map[string]string](t, server.do("POST", "/pair", code))["bearer"]
	equal(t, "the code again", laptop.do("POST", "/pair", code).Status, 403)
	laptop.eventually("the laptop knows the device", func() bool { return status(laptop, lost) == 200 })
	equal(t, "its role", laptop.me(lost).Role, "read_only")
	stream := server.open("GET", "/api/events", "", "Authorization", lost)
	defer stream.Body.Close()
	laptop.revoke(lost)
	_, err := io.Copy(io.Discard, stream.Body)
	must(t, err)
	equal(t, "once revoked", status(server, lost), 401)

	// What is set up at the laptop holds for the server's sessions.
	r := pushRig{rig: laptop, bearer: laptop.pair("operator")}
	key := r.state().VAPIDPublicKey
	equal(t, "the server's key", get[wire.Notifications](server, notifications).VAPIDPublicKey, key)
	r.phone = pushtest.New(t, key)
	equal(t, "subscribing", r.subscribe(r.phone.Endpoint).Status, 204)
	quiet := server.Path("quiet")
	equal(t, "muting", laptop.do("PUT", notifications+"/mutes", agenttest.Line(object{"directory": quiet, "muted": true})).Status, 204)
	remembers("devices.json", laptop.me(r.bearer).ID)
	remembers("notifications.json", r.phone.Endpoint)
	remembers("notifications.json", "quiet")
	server.claudeSays("first", "waiting", time.Now())
	push, _ := r.nextPush()
	equal(t, "title", push.Title, "Needs you: claude in shop on server")
	laptop.await("first", "blocked")
	r.awaitLog(1)

	// The server starts with no database, knows all that, and repeats nothing.
	postgres.Kill()
	server.stop()
	server.claudeSays("muted", "waiting", time.Now(), "cwd", quiet)
	server.startUnindexed().await("muted", "blocked")
	equal(t, "who is let in", []int{status(server, r.bearer), status(server, lost)}, []int{200, 401})
	equal(t, "pairing", server.do("POST", "/api/pairings", `{"role":"operator"}`).Status, 503)
	server.claudeSays("second", "waiting", time.Now())
	push, _ = r.nextPush()
	equal(t, "sent in the outage", push.Sessions, []string{"second"})

	// A revocation that it missed holds once it has a line again.
	server.stop()
	must(t, postgres.Start(t.Context()))
	phoneID := laptop.me(r.bearer).ID
	laptop.eventually("the phone is revoked", func() bool { return laptop.do("DELETE", "/api/devices/"+phoneID, "").Status == 204 })
	postgres.Kill()
	equal(t, "until then", status(server.startUnindexed(), r.bearer), 200)
	must(t, postgres.Start(t.Context()))
	server.eventually("the server has read the devices afresh", func() bool { return status(server, r.bearer) == 401 })
	equal(t, "other pushes", r.phone.Unread(), 0)
}
