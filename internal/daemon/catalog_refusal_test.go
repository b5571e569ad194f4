package daemon

import (
	"strings"
	"testing"
)

type catalogRefusal struct{ request, body, want string }

// refuses checks the status, code and field of each answer. W and w stand for the workspace's routes.
func (r *listRig) refuses(all []catalogRefusal) {
	r.T.Helper()
	routes := strings.NewReplacer(" W/", " "+r.ws+"/", " w/", " "+strings.Replace(r.ws, "workspaces", "workspace", 1)+"/")
	for _, c := range all {
		method, path, _ := strings.Cut(routes.Replace(c.request), " ")
		a := r.do(method, path, c.body)
		if got := strings.TrimSpace(a.refusal() + " " + a.field("field")); got != c.want {
			r.T.Errorf("%s %s: got %d %s, want %s", c.request, c.body, a.Status, a.Body, c.want)
		}
	}
}

func TestCatalogRefusesBadRequests(t *testing.T) {
	r := newListRig(t)
	for id := range strings.FieldsSeq("s t old") {
		r.past(id, 0)
	}
	r.start()
	group := r.groupOfBugs()
	r.ok("POST", "/sessions/archive", `{"sessionIds":["old"]}`)
	_, listCursor := r.page("size=1")
	transcriptCursor := r.ok("GET", "/session/t/transcript?limit=1", "").field("nextCursor")
	r.refuses([]catalogRefusal{
		{"GET /workspaces/nowhere/sessions", "", "400 workspace_mismatch"},
		{"GET W/sessions?cursor=junk", "", "400 invalid_cursor"},
		{"GET W/sessions?view=organized&cursor=" + listCursor, "", "400 invalid_cursor"},
		{"GET W/sessions?view=tidy", "", "400 invalid_session_view"},
		{"GET W/sessions?archiveState=all", "", "400 invalid_archive_state"},
		{"GET W/sessions?group=pinned", "", "400 invalid_session_group_filter"},
		{"GET W/sessions?view=organized&group=none", "", "404 group_not_found groupId"},
		{"GET W/sessions?view=organized&parentSessionId=s", "", "400 invalid_parent_session_filter"},
		{"GET W/sessions?sourceType=Bot", "", "400 invalid_session_source"},
		{"GET W/sessions?sourceId=7", "", "400 invalid_session_source"},
		{"GET w/sessions/search?q=+", "", "400 invalid_search_query"},
		{"GET w/sessions/search?q=a&maxResults=51", "", "400 invalid_search_max_results"},

		{"GET W/session/s/transcript?limit=501", "", "400 invalid_transcript_limit"},
		{"GET W/session/s/transcript?cursor=" + transcriptCursor, "", "400 invalid_transcript_cursor"},
		{"GET W/session/s/transcript?direction=up", "", "400 invalid_transcript_cursor"},
		{"GET W/session/s/transcript?beforeRecordId=1", "", "400 invalid_transcript_cursor"},
		{"GET /session/nobody/transcript", "", "404 session_not_found"},
		{"GET /session/old/transcript", "", "409 session_archived"},

		{"PATCH W/session/s/metadata", `{"displayName":" "}`, "400 invalid_metadata displayName"},
		{"PATCH W/session/s/metadata", `{"displayName":"a\nb"}`, "400 invalid_metadata displayName"},
		{"PATCH W/session/s/metadata", `{"displayName":7}`, "400 invalid_metadata displayName"},
		{"PATCH W/session/s/metadata", `{`, "400"},
		{"PATCH /session/s/metadata", `{"displayName":"Not live"}`, "404 session_not_found"},
		{"PATCH /session/s/organization", `{"isPinned":"yes"}`, "400 invalid_session_organization isPinned"},
		{"PATCH /session/s/organization", `{"groupId":7}`, "400 invalid_session_organization groupId"},
		{"PATCH /session/s/organization", `{"color":"#ffffff"}`, "400 invalid_session_organization color"},
		{"PATCH /session/s/organization", `{"groupId":"none"}`, "404 group_not_found groupId"},
		{"PATCH /session/nobody/organization", `{"isPinned":true}`, "404"},

		{"POST w/session-groups", `{"name":"` + strings.Repeat("n", 65) + `","color":"red"}`, "400 invalid_group_name name"},
		{"POST W/session-groups", `{"name":"Ideas"}`, "400 invalid_group_color color"},
		{"POST W/session-groups", `{"name":"bugs","color":"red"}`, "409 group_name_conflict name"},
		{"PATCH W/session-groups/" + group, `{"name":[]}`, "400 invalid_group_name name"},
		{"PATCH W/session-groups/" + group, `{"order":1.5}`, "400 invalid_group_order order"},
		{"PATCH W/session-groups/" + group, `{"order":-1}`, "400 invalid_group_order order"},
		{"PATCH W/session-groups/none", `{"order":1}`, "404 group_not_found groupId"},

		{"POST /sessions/archive", `{"sessionIds":[]}`, "400 invalid_request"},
		{"POST W/sessions/delete", `{"sessionIds":"s"}`, "400 invalid_request sessionIds"},
		{"POST W/sessions/delete", `{"sessionIds":["s"` + strings.Repeat(`,"s"`, 100) + `]}`, "400 invalid_request"},
	})
}

func TestCatalogKeepsWorkspacesApart(t *testing.T) {
	r := newListRig(t)
	r.past("mine", 0)
	r.start()
	other := r.addFolder("other", true)
	other.past("theirs", 0)
	r.awaitPrompts("theirs", 1)
	other.refuses([]catalogRefusal{
		{"GET W/session/mine/transcript", "", "404 session_not_found"},
		{"PATCH W/session/mine/metadata", `{"displayName":"x"}`, "404 session_not_found"},
		{"PATCH /session/theirs/organization", `{"groupId":"` + r.groupOfBugs() + `"}`, "404 group_not_found groupId"},
		{"POST w/session-groups", `{"name":"Bugs","color":"red"}`, "400 workspace_mismatch"},
		{"POST W/session-groups", `{"name":"Bugs","color":"red"}`, "201"},
	})
	equal(t, "the older route", r.do("POST", "/sessions/delete", `{"sessionIds":["theirs"]}`).field("notFound"), `["theirs"]`)

	other.hold("theirs", "busy", "working")
	r.addFolder("other", false)
	equal(t, "stored data only", other.listed("theirs", "hasActivePrompt,activeWorkState"), "[false]")
	other.refuses([]catalogRefusal{
		{"GET w/session-groups", "", "200"},
		{"GET W/session-info", "", "200"},
		{"GET /session/theirs/transcript", "", "200"},
		{"POST w/session-groups", `{"name":"Ideas","color":"red"}`, "403 untrusted_workspace"},
		{"PATCH W/session-groups/any", `{}`, "403 untrusted_workspace"},
		{"DELETE W/session-groups/any", "", "403 untrusted_workspace"},
		{"PATCH /session/theirs/metadata", `{"displayName":"x"}`, "403 untrusted_workspace"},
		{"PATCH W/session/theirs/organization", `{"isPinned":true}`, "403 untrusted_workspace"},
		{"POST W/sessions/delete", `{"sessionIds":["theirs"]}`, "403 untrusted_workspace"},
	})
}
