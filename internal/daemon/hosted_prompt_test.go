package daemon

import (
	"fmt"
	"strings"
	"testing"
)

func TestHostedTurnsEndInEveryWay(t *testing.T) {
	t.Parallel()
	s := newHostRig(t).thread()
	events, version, watermark := s.watch(""), s.revision(), s.send("GET", "/status", "").field("createdAt")
	equal(t, "before any turn", s.polled("updatedAt"), "")
	for _, turn := range []struct{ prompt, before, after, failure string }{
		{prompt: "hello", before: "user agent agent turn_complete:end_turn"},
		{prompt: "[error]", before: "user prompt_cancelled:forward_failed turn_error:-32603", failure: "Scripted failure"},
		{prompt: "[hang]", before: "user agent", after: "prompt_cancelled turn_complete:cancelled", failure: "Scripted failure"},
		{prompt: "[junk]", before: "user agent agent turn_complete:end_turn"},
		{prompt: "[doomed]", before: "user session_info_update agent prompt_cancelled:forward_failed turn_error:-32603", failure: "Scripted failure"},
		{prompt: "[withdraw]", before: "user permission_request permission_resolved:cancelled agent agent turn_complete:end_turn"},
	} {
		id := s.say(turn.prompt)
		events.expect(turn.before)
		if turn.after != "" {
			s.post(204, "/cancel", "")
			events.expect(turn.after)
		}
		equal(t, "terminal", events.last.Get("[v,promptId,data.promptId,data.sessionId,originatorClientId]").Raw, fmt.Sprintf("[1,%q,%q,%q,%q]", id, id, s.id, s.client))
		stepped, status := s.polled("updatedAt"), s.send("GET", "/status", "")
		if stepped <= watermark {
			t.Errorf("%s: updatedAt went from %s to %s", turn.prompt, watermark, stepped)
		}
		watermark = stepped
		equal(t, turn.prompt, []string{status.field("updatedAt"), status.field("hasActivePrompt"), status.field("turnError.message")}, []string{stepped, "false", turn.failure})
	}
	s.post(204, "/cancel", "")
	equal(t, "a request that we do not offer", s.turn("[request]"), "Refused with -32601. You said: [request]")
	equal(t, "a line beyond the ACP SDK's limit", len(s.turn("[big 11]")) > 11<<20, true)
	equal(t, "revision", s.revision(), version)
}

func TestHostedQueue(t *testing.T) {
	t.Parallel()
	s := newHostRig(t, "MAX_PENDING_PROMPTS=3").thread()
	events, version := s.watch(""), s.revision()
	running := s.say("[hang]")
	equal(t, "active with the 202", s.polled("hasActivePrompt"), "true")
	events.expect("user agent")
	s.say("too late", 1)
	events.expect("pending_prompt_added pending_prompt_completed:removed turn_error:prompt_deadline_exceeded")
	unwanted, wanted := s.say("unwanted"), s.say("wanted")
	events.expect("pending_prompt_added pending_prompt_added")
	equal(t, "pending", s.send("GET", "/pending-prompts", "").field("pendingPrompts.#.[promptId,text,state]"),
		fmt.Sprintf(`[[%q,"[hang]","running"],[%q,"unwanted","queued"],[%q,"wanted","queued"]]`, running, unwanted, wanted))
	full := s.post(503, "/prompt", promptOf("one more"))
	equal(t, "full", []string{full.field("[code,limit,pendingCount]"), full.header.Get("Retry-After")}, []string{`["prompt_queue_full",3,3]`, "5"})

	for _, want := range []string{"true", "false"} {
		equal(t, "removed", s.send("DELETE", "/pending-prompts/"+unwanted, "").field("removed"), want)
	}
	equal(t, "its terminal", events.expect("pending_prompt_completed:removed turn_complete:cancelled").Get("data.promptId").Str, unwanted)
	equal(t, "nothing that ran has ended", s.polled("updatedAt"), "")

	equal(t, "removing the running one", s.send("DELETE", "/pending-prompts/"+running, "").field("removed"), "true")
	events.expect("prompt_cancelled turn_complete:cancelled pending_prompt_started user agent agent turn_complete:end_turn pending_prompt_completed:completed")
	equal(t, "left", s.send("GET", "/pending-prompts", "").Body, `{"pendingPrompts":[]}`)
	equal(t, "revision", s.revision(), version)
}

func TestHostedAgentAnswersAfterTheDeadline(t *testing.T) {
	t.Parallel()
	for name, settings := range map[string][]string{"the prompt's": nil, "the daemon's": {"PROMPT_DEADLINE=50ms"}} {
		s := newHostRig(t, settings...).thread()
		events, version := s.watch(""), s.revision()
		s.say("[late]", 50+len(settings)*3_600_000)
		events.skipTo("turn_error:prompt_deadline_exceeded")
		watermark := s.polled("updatedAt")
		events.expect("prompt_cancelled")
		for !strings.Contains(events.last.Raw, "[late]") {
			events.expect("agent")
		}
		// The agent has answered the prompt by the time it answers anything else.
		s.thread()
		equal(t, name, []any{watermark != "", s.polled("updatedAt"), s.revision()}, []any{true, watermark, version + 1})
		s.close()
		events.expect("session_closed:client_close")
	}
}

func TestHostedPermissionsAndQuestions(t *testing.T) {
	t.Parallel()
	s := newHostRig(t).thread()
	const flags, allow = "[hasActivePrompt,isWaitingForPermission,isWaitingForUserQuestion,updatedAt]", `{"outcome":{"outcome":"selected","optionId":"allow"}`
	events, version := s.watch(""), s.revision()
	s.say("[permission] [question] [permission]")
	request := events.expect("user tool_call tool_call_update permission_request").Get("data.requestId").Str
	equal(t, "waiting", s.polled(flags), "[true,true,false]")
	equal(t, "status", s.send("GET", "/status", "").field("pendingInteractions.0.[kind,action,options.0]"),
		`["permission",{"input":{"command":"npm test"},"title":"npm test","type":"execute"},{"optionId":"allow","label":"Allow","kind":"allow_once"}]`)
	row := s.await(s.id, "blocked")
	equal(t, "ask", []string{row.Ask.ID, row.Ask.Summary}, []string{request, "Bash: npm test"})

	vote := "/permission/" + request
	equal(t, "no such option", s.send("POST", vote, strings.Replace(allow, "allow", "maybe", 1)+"}").refusal(), "400 invalid_option_id")
	equal(t, "bad outcome", s.send("POST", vote, `{"outcome":{"outcome":"selected"}}`).refusal(), "400 ")
	equal(t, "another session's route", s.thread().send("POST", vote, allow+"}").refusal(), "404 ")
	equal(t, "vote", s.post(200, vote, allow+"}").Body, "{}")
	equal(t, "voter", events.expect("permission_resolved:selected").Get("data.voterClientId").Str, s.client)
	equal(t, "the agent was told", events.expect("tool_call_update agent").Get("data.update.content.text").Str, "Given allow. ")

	question := events.expect("permission_request").Get("data.requestId").Str
	equal(t, "second vote", s.do("POST", vote, `{"outcome":{"outcome":"cancelled"}}`).refusal(), "404 ")
	events.expect("permission_already_resolved:selected")
	equal(t, "asking", s.polled(flags), "[true,false,true]")
	equal(t, "status", s.send("GET", "/status", "").field("pendingInteractions.0.[kind,questions.0.answerKey,questions.0.options.1.label]"), `["user_question","0","Blue"]`)
	s.succeed(200, "/permission/"+question, allow+`,"answers":{"0":"Blue"}}`)
	equal(t, "the agent was told", events.skipTo("agent").Get("data.update.content.text").Str, "Told Blue. ")

	events.skipTo("permission_request")
	s.post(204, "/cancel", "")
	events.expect("prompt_cancelled permission_resolved:cancelled")
	events.skipTo("turn_complete:cancelled")
	equal(t, "afterwards", []any{s.send("GET", "/status", "").field("pendingInteractions"), s.revision()}, []any{"[]", version + 1})
}

func TestHostedTurnsGoOnWhileTheDatabaseIsBlocked(t *testing.T) {
	t.Parallel()
	s := newHostRig(t).thread()
	events, release := s.watch(""), s.blockDatabase()
	s.say("[permission] [hang]")
	s.post(200, "/permission/"+events.skipTo("permission_request").Get("data.requestId").Str, `{"outcome":{"outcome":"selected","optionId":"reject"}}`)
	events.expect("permission_resolved:selected tool_call_update agent agent")
	s.post(204, "/cancel", "")
	events.skipTo("turn_complete:cancelled")
	s.turn("again")
	watermark := s.polled("updatedAt")
	release()
	s.close()
	equal(t, "stored", s.do("GET", "/api/agents/"+s.id, "").field("[prompts,calls,errors]"), "[2,1,1]")
	equal(t, "listed", s.do("GET", strings.TrimSuffix(s.liveState, "/live-state"), "").field("sessions.0.updatedAt"), watermark)
}
