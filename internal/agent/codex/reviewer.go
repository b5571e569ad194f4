package codex

import (
	"bytes"
	"slices"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
)

// modelReviews reports whether the thread of a rollout lets a model decide on its requests for
// permission. A hook is called for those too, and its payload does not tell them apart.
// If the rollout does not say either, the user is taken to be asked.
func modelReviews(rollout string) bool {
	settings := latestSettings(rollout, gjson.Result.Exists)
	reviewer, policy := settings.Get("approvals_reviewer").Str, settings.Get("approval_policy")
	return (reviewer == "auto_review" || reviewer == "guardian_subagent") && (policy.Str == "on-request" || policy.IsObject())
}

// latestSettings searches a rollout from its end for settings that fit, as far as a hook has time for.
func latestSettings(rollout string, fit func(gjson.Result) bool) gjson.Result {
	const first, farthest = 256 << 10, 64 << 20
	file, info, err := agent.Open(rollout)
	if err != nil {
		return gjson.Result{}
	}
	defer file.Close()
	for length := int64(first); length <= farthest; length *= 4 {
		tail := make([]byte, min(length, info.Size()))
		n, _ := file.ReadAt(tail, info.Size()-int64(len(tail))) // a file that has shrunk gives less
		for _, line := range slices.Backward(bytes.Split(tail[:n], []byte("\n"))) {
			if settings := settingsIn(line); fit(settings) {
				return settings
			}
		}
		if length >= info.Size() {
			break
		}
	}
	return gjson.Result{}
}

func settingsIn(line []byte) (settings gjson.Result) {
	if !bytes.Contains(line, []byte(`"approval_policy"`)) || !agent.ValidObject(string(line)) {
		return settings
	}
	payload := gjson.GetBytes(line, "payload")
	switch {
	case gjson.GetBytes(line, "type").Str == "turn_context":
		return payload
	case payload.Get("type").Str == "thread_settings_applied":
		return payload.Get("thread_settings")
	}
	return settings
}
