package claude

import (
	"io"
	"math"
	"os"
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// replyLead goes before a reply that a Stop hook gives. Claude Code presents that as the
// hook's feedback, so the model and our parser need to be told whose words these are.
const replyLead = "The user replied through whowaits:\n"

// followup returns how a Stop hook takes a reply, or nil if waiting would hold up work that is to come by itself.
func followup(payload gjson.Result, caller *agent.Caller) *agent.Followup {
	if payload.Get("session_crons.0").Exists() {
		return nil
	}
	queue := &inputQueue{path: payload.Get("transcript_path").Str}
	return &agent.Followup{
		Reply: func(text string) any { return map[string]any{"decision": "block", "reason": replyLead + text} },
		Limit: blockLimit(caller), Queued: queue.holdsInput,
	}
}

// blockLimit returns how often in a row Claude Code obeys a Stop hook, with no tool call between.
func blockLimit(caller *agent.Caller) int {
	switch limit, err := strconv.Atoi(caller.Getenv("CLAUDE_CODE_STOP_HOOK_BLOCK_CAP")); {
	case err != nil:
		return 8
	case limit <= 0:
		return math.MaxInt
	default:
		return limit
	}
}

// inputQueue follows a transcript's records of what waits for the turn to end: a prompt
// that was typed ahead, or the report of a background task.
type inputQueue struct {
	path    string
	read    int64 // how far
	waiting int
}

// holdsInput reports whether anything that came after a moment is still in the queue.
func (q *inputQueue) holdsInput(since session.Time) bool {
	const tail = 1 << 20
	info, err := os.Stat(q.path)
	if err != nil || !info.Mode().IsRegular() || info.Size() <= q.read {
		return q.waiting > 0
	}
	file, err := os.Open(q.path)
	if err != nil {
		return q.waiting > 0
	}
	defer file.Close()
	q.read = max(q.read, info.Size()-tail)
	data, _ := io.ReadAll(io.NewSectionReader(file, q.read, tail)) // the next look reads on
	for line := range strings.Lines(string(data)) {
		if !strings.HasSuffix(line, "\n") {
			break
		}
		q.read += int64(len(line))
		if gjson.Get(line, "type").Str != "queue-operation" || session.ParseTime(gjson.Get(line, "timestamp").Str) < since {
			continue
		}
		switch gjson.Get(line, "operation").Str {
		case "enqueue":
			q.waiting++
		case "popAll":
			q.waiting = 0
		default:
			q.waiting = max(q.waiting-1, 0)
		}
	}
	return q.waiting > 0
}
