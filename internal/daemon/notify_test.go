package daemon

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
	"whowaits/internal/notify/push/pushtest"
	"whowaits/internal/server/wire"
)

const notifications = "/api/notifications"

// pushRig is a daemon that notifies at once, and a paired phone that has subscribed.
type pushRig struct {
	*rig
	phone  *pushtest.Receiver
	bearer string
}

func newPushRig(t *testing.T, vars ...string) pushRig {
	t.Helper()
	r := pushRig{rig: newRig(t)}
	vars = append(vars, "WHOWAITS_NOTIFY_GRACE", "0s", "WHOWAITS_NOTIFY_BURST", "0s", "WHOWAITS_PUBLIC_URL", "https://box.example")
	for i := 0; i < len(vars); i += 2 {
		r.vars[vars[i]] = vars[i+1]
	}
	r.bearer = r.start().pair("operator")
	r.phone = pushtest.New(t, r.state().VAPIDPublicKey)
	equal(t, "subscribing", r.subscribe(r.phone.Endpoint).Status, 204)
	return r
}

func (r pushRig) subscribe(endpoint string) answer {
	body := object{"endpoint": endpoint, "expirationTime": nil, "keys": object{"p256dh": r.phone.P256dh, "auth": r.phone.Auth}}
	return r.do("PUT", notifications+"/push", agenttest.Line(body), "Authorization", r.bearer)
}

func (r pushRig) state() wire.Notifications {
	return decode[wire.Notifications](r.T, r.do("GET", notifications, "", "Authorization", r.bearer))
}

func (r pushRig) test() []wire.NotifyResult {
	return decode[wire.NotifyTest](r.T, r.do("POST", notifications+"/test", "")).Results
}

func (r pushRig) nextPush() (payload wire.PushPayload, header http.Header) {
	r.T.Helper()
	push := r.phone.Next()
	decoder := json.NewDecoder(strings.NewReader(string(push.Payload)))
	decoder.DisallowUnknownFields()
	must(r.T, decoder.Decode(&payload))
	return payload, push.Header
}

func (r pushRig) awaitLog(entries int) (log []wire.NotifyLogEntry) {
	r.T.Helper()
	r.eventually("the log has its entries", func() bool {
		log = get[wire.NotifyLogPage](r.rig, notifications+"/log").Entries
		return len(log) == entries
	})
	return log
}

func TestAWaitIsPushedOnceAndClearedAfterARestart(t *testing.T) {
	r, c := newPushRig(t), &agenttest.Claude{ID: "s"}
	r.Write(c.File(), c.User("migrate"), c.Bash("call", "migrate --password hunter2"))
	r.claudeSays("s", "busy", time.Now().Add(-time.Minute))
	r.eventually("the transcript is read", func() bool { return r.row("s").LastTool == "Bash" })
	r.claudeSays("s", "waiting", time.Now())
	ask, header := r.nextPush()
	equal(t, "push", ask, wire.PushPayload{
		Kind: "ask", Title: "Needs you: claude in shop (main) · migrate", Body: "Bash: migrate --password [redacted]",
		Tag: header.Get("Topic"), Path: "/sessions/s#ask=call", URL: "https://box.example/sessions/s#ask=call", Sessions: []string{"s"},
	})
	equal(t, "urgency", header.Get("Urgency"), "high")
	r.awaitLog(1)

	r.start().await("s", "blocked")
	r.Append(c.File(), c.Result("call", "ok", false), c.Reply("Migrated."))
	r.claudeSays("s", "idle", time.Now())
	// The result has the ask's tag, so it may overtake the clearing.
	next, _ := r.nextPush()
	if next.Kind == "clear" {
		next, _ = r.nextPush()
	}
	equal(t, "the result", []string{next.Kind, next.Body, next.Tag}, []string{"finished", "Migrated.", ask.Tag})
	r.do("POST", "/api/agents/s/seen", "")
	next, _ = r.nextPush()
	equal(t, "once it is seen", []string{next.Kind, next.Tag}, []string{"clear", ask.Tag})
}

func TestTheTestButtonGivesEachTargetsResultAndNoSecret(t *testing.T) {
	chat := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { http.Error(w, "hush", http.StatusForbidden) }))
	defer chat.Close()
	r := newPushRig(t, "WHOWAITS_WEBHOOK_URL", chat.URL+"/hush")
	equal(t, "results", r.test(), []wire.NotifyResult{
		{Channel: "push", Target: "device", OK: true},
		{Channel: "webhook", Target: chat.Listener.Addr().String(), Error: "the service answered 403 Forbidden"},
	})
	payload, _ := r.nextPush()
	state := r.state()
	equal(t, "state", []any{payload.Kind, state.Subscribed, state.Channels[1].Targets, state.Channels[2].Error},
		[]any{"test", true, []string{}, "the service answered 403 Forbidden"})

	first := get[wire.NotifyLogPage](r.rig, notifications+"/log?limit=1")
	second := get[wire.NotifyLogPage](r.rig, notifications+"/log?limit=1&before="+*first.Next)
	equal(t, "pages", append(first.Entries, second.Entries...), r.awaitLog(2))
	equal(t, "the end", []any{second.Next == nil, r.do("GET", notifications+"/log?before=x", "").Status}, []any{true, 400})
	for _, path := range []string{notifications, notifications + "/log"} {
		if body := r.do("GET", path, "").Body; strings.Contains(body, "hush") || strings.Contains(body, "/push/") {
			t.Errorf("%s shows a secret: %s", path, body)
		}
	}
}

func TestPushesEndWithTheSubscriptionOrTheDevice(t *testing.T) {
	r := newPushRig(t)
	equal(t, "an endpoint that is not https", r.subscribe("ftp://127.0.0.1/x").Status, 400)
	r.phone.Status.Store(http.StatusGone)
	equal(t, "expired", []any{r.test()[0].OK, r.state().Subscribed}, []any{false, false})

	r.phone.Status.Store(0)
	r.subscribe(r.phone.Endpoint)
	r.do("DELETE", notifications+"/push", "", "Authorization", r.bearer)
	equal(t, "unsubscribed", len(r.test()), 0)

	r.subscribe(r.phone.Endpoint)
	equal(t, "subscribed again", r.state().Subscribed, true)
	must(t, r.Gate.Revoke(t.Context(), r.Gate.Devices()[0].ID))
	equal(t, "revoked", []int{len(r.test()), r.phone.Unread()}, []int{0, 0})
}

func TestAMutedProjectStaysMuted(t *testing.T) {
	r := newPushRig(t)
	mute := func(directory string, muted bool) int {
		return r.do("PUT", notifications+"/mutes", agenttest.Line(object{"directory": directory, "muted": muted})).Status
	}
	project := r.Path("shop")
	equal(t, "muting", []int{mute("shop", true), mute(project+"/", true), mute(project, true)}, []int{400, 204, 204})
	r.start().claudeSays("s", "waiting", time.Now(), "cwd", project)
	equal(t, "muted", []any{r.awaitLog(1)[0].Reason, r.state().Muted}, []any{"the project is muted", []string{project}})
	mute(project, false)
	equal(t, "unmuted", r.state().Muted, []string{})
}
