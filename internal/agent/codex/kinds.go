package codex

import (
	"strings"

	"whowaits/internal/session"
)

// kinds is a set of types that Codex is known to write, and that add nothing to a
// conversation: they are bookkeeping, or repeat another record.
type kinds map[string]bool

func kindsOf(names string) kinds {
	set := kinds{}
	for name := range strings.FieldsSeq(names) {
		set[name] = true
	}
	return set
}

// expect counts a record as unknown unless its type is in k.
func (k kinds) expect(kind string, b *session.Batch) {
	if !k[kind] {
		b.Unknown++
	}
}

var (
	quietRecords = kindsOf(`world_state retained_context inter_agent_communication_metadata dynamic_tools_updated
		security_risk_score realtime_item session_state`)
	quietResponses = kindsOf(`ghost_snapshot compaction compaction_summary compaction_trigger context_compaction
		additional_tools configuration_update other`)
	quietEvents = kindsOf(`agent_reasoning agent_reasoning_raw_content context_compacted
		thread_queue_changed guardian_assessment injected_message item_started dynamic_tool_call_request
		collab_agent_spawn_end collab_agent_interaction_end collab_waiting_end collab_close_end collab_resume_end`)
	quietItems = kindsOf(`Reasoning ContextCompaction FunctionCallOutput Sleep`)
)
