package daemon

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"whowaits/internal/server/wire"
)

func (r *rig) me(authorization string) wire.Device {
	r.T.Helper()
	return decode[wire.Device](r.T, r.do("GET", "/api/me", "", "Authorization", authorization))
}

func (r *rig) revoke(authorization string) {
	r.T.Helper()
	equal(r.T, "revoking", r.do("DELETE", "/api/devices/"+r.me(authorization).ID, "").Status, 204)
}

func TestOnlyAnAdminManagesDevices(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	r.expect("/api/me", 200, `{"id":"","name":"admin token","role":"admin","current":true}`)
	r.expect("/api/devices", 200, `{"devices":[]}`)
	admin, operator := r.pair("admin"), r.pair("operator")
	current := map[string]bool{}
	for _, d := range decode[wire.DeviceList](t, r.do("GET", "/api/devices", "", "Authorization", admin)).Devices {
		current[d.Role] = d.Current
	}
	equal(t, "which is the caller", current, map[string]bool{"admin": true, "operator": false})

	own := "/api/devices/" + r.me(admin).ID
	equal(t, "an operator lists", r.do("GET", "/api/devices", "", "Authorization", operator).refusal(), "403 admin_only")
	equal(t, "an operator revokes", r.do("DELETE", own, "", "Authorization", operator).refusal(), "403 admin_only")
	equal(t, "an admin revokes itself", r.do("DELETE", own, "", "Authorization", admin).Status, 204)
	equal(t, "a second time", r.do("DELETE", own, "").refusal(), "404 not_found")
}

func TestADeviceIsRenamed(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	phone := r.pair("operator")
	own := "/api/devices/" + r.me(phone).ID
	equal(t, "an operator", r.do("PATCH", own, `{"name":"Mine"}`, "Authorization", phone).refusal(), "403 admin_only")
	equal(t, "a blank name", r.do("PATCH", own, `{"name":" \t"}`).refusal(), "400 invalid_name")
	equal(t, "no such device", r.do("PATCH", "/api/devices/none", `{"name":"Mine"}`).refusal(), "404 not_found")
	equal(t, "the answer", decode[wire.Device](t, r.do("PATCH", own, `{"name":" Work\nphone "}`)).Name, "Work phone")
	equal(t, "at once", r.me(phone).Name, "Work phone")
	r.start()
	equal(t, "after a restart", r.me(phone).Name, "Work phone")
}

func TestRevokingEndsStreamsAndLasts(t *testing.T) {
	t.Parallel()
	s := newHostRig(t).thread()
	lost, kept := s.pair("operator"), s.pair("read_only")
	live := s.open("GET", "/api/events", "", "Authorization", lost)
	defer live.Body.Close()
	equal(t, "the live stream", live.StatusCode, 200)
	hosted, bystander := s.watch("", "Authorization", lost), s.watch("", "Authorization", kept)

	s.revoke(lost)
	_, err := io.Copy(io.Discard, live.Body)
	must(t, err)
	hosted.expectEnd()
	s.say("one")
	bystander.skipTo("agent")

	s.start()
	status := func(authorization string) int {
		return s.do("GET", "/api/me", "", "Authorization", authorization).Status
	}
	equal(t, "after a restart", []int{status(lost), status(kept)}, []int{401, 200})
}

func TestNoBearerIsStored(t *testing.T) {
	t.Parallel()
	r := newRig(t).start()
	authorization := r.pair("operator")
	id := r.me(authorization).ID
	r.stop()
	files, err := filepath.Glob(r.Path(".local/share/whowaits/whowaits.db*"))
	must(t, err)
	var stored strings.Builder
	for _, file := range files {
		content, err := os.ReadFile(file)
		must(t, err)
		stored.Write(content)
	}
	holds := func(text string) bool { return strings.Contains(stored.String(), text) }
	equal(t, "the id and the bearer", []bool{holds(id), holds(strings.TrimPrefix(authorization, "Bearer "))}, []bool{true, false})
}
