package demo

import (
	"fmt"
	"path/filepath"
	"strings"
	"time"

	"github.com/google/uuid"
)

// codexFile writes a Codex rollout.
type codexFile struct {
	disk    *disk
	task    task
	id      string
	name    string
	turnID  string
	ordinal int
	usage   usage
	file    workingCopy
}

func newCodexFile(d *disk, t task, at time.Time) *codexFile {
	c := &codexFile{disk: d, task: t, id: uuid.NewString(), file: workingCopy{code: t.code()}}
	c.name = filepath.Join(".codex", "sessions", at.Format("2006/01/02/rollout-2006-01-02T15-04-05-")+c.id+".jsonl")
	c.write(at, "session_meta", record{
		"id": c.id, "session_id": c.id, "timestamp": stamp(at), "cwd": t.directory(),
		"originator": "codex-tui", "cli_version": "0.169.0", "source": "cli",
		"history_mode": "paginated", "git": record{"branch": t.branch},
	})
	return c
}

func (c *codexFile) write(at time.Time, kind string, payload record) {
	c.disk.append(c.name, at, record{"timestamp": stamp(at), "ordinal": c.ordinal, "type": kind, "payload": payload})
	c.ordinal++
}

func (c *codexFile) item(at time.Time, item record) {
	c.write(at, "event_msg", record{"type": "item_completed", "thread_id": c.id, "turn_id": c.turnID, "item": item})
}

// message writes text twice, as Codex does: once for the model and once for the screen.
func (c *codexFile) message(at time.Time, role, text string) {
	modelPart, item, itemPart := "output_text", "AgentMessage", "Text"
	if role == "user" {
		modelPart, item, itemPart = "input_text", "UserMessage", "text"
	}
	id := newID("msg_")
	c.write(at, "response_item", record{
		"type": "message", "id": id, "role": role, "content": []record{{"type": modelPart, "text": text}},
	})
	c.item(at, record{"type": item, "id": id, "content": []record{{"type": itemPart, "text": text}}})
}

func (c *codexFile) spend(at time.Time, text string) {
	input, cached, output := c.usage.next(text)
	c.write(at, "token_usage_record", record{
		"thread_id": c.id, "turn_id": c.turnID, "response_id": newID("resp_"),
		"usage": record{"input_tokens": input + cached, "cached_input_tokens": cached, "output_tokens": output},
	})
}

func (c *codexFile) prompt(at time.Time, text string) {
	c.turnID = uuid.NewString()
	c.write(at, "event_msg", record{"type": "task_started", "turn_id": c.turnID})
	c.write(at, "turn_context", record{"turn_id": c.turnID, "cwd": c.task.directory(), "model": "gpt-5.4"})
	c.message(at, "user", text)
}

func (c *codexFile) call(at time.Time, s step) string {
	if s.say != "" {
		c.message(at, "assistant", s.say)
	}
	id := newID("call_")
	call := record{"type": "function_call", "name": "exec_command", "call_id": id, "arguments": fmt.Sprintf(`{"cmd":%q}`, s.command)}
	switch s.tool {
	case "Edit":
		call = applyPatch(id, "Update File: "+c.task.path()+"\n@@", c.file.edit().lines)
	case "Write":
		call = applyPatch(id, fmt.Sprint("Add File: ", s.input["file_path"]), signed("+", fmt.Sprint(s.input["content"])))
	}
	c.write(at, "response_item", call)
	c.spend(at, s.say)
	return id
}

func applyPatch(callID, heading string, lines []string) record {
	input := fmt.Sprintf("*** Begin Patch\n*** %s\n%s\n*** End Patch\n", heading, strings.Join(lines, "\n"))
	return record{"type": "custom_tool_call", "name": "apply_patch", "call_id": callID, "input": input}
}

func (c *codexFile) result(at time.Time, callID string, s step) {
	var changes record
	switch p := c.file.last; s.tool {
	case "Edit":
		diff := fmt.Sprintf("@@ -%d,%d +%d,%d @@\n%s\n", p.start, p.before, p.start, p.after, strings.Join(p.lines, "\n"))
		changes = record{c.task.path(): record{"type": "update", "unified_diff": diff}}
	case "Write":
		changes = record{fmt.Sprint(s.input["file_path"]): record{"type": "add", "content": s.input["content"]}}
	default:
		c.commandResult(at, callID, s)
		return
	}
	c.item(at, record{"type": "FileChange", "id": callID, "changes": changes, "status": "completed", "stdout": s.output})
	c.write(at, "response_item", record{"type": "custom_tool_call_output", "call_id": callID, "output": s.output})
}

func (c *codexFile) commandResult(at time.Time, callID string, s step) {
	status, code := "completed", 0
	if s.failed {
		status, code = "failed", 1
	}
	c.item(at, record{
		"type": "CommandExecution", "id": callID, "command": []string{"/bin/bash", "-lc", s.command},
		"status": status, "exit_code": code, "aggregated_output": s.output,
	})
	c.write(at, "response_item", record{
		"type": "function_call_output", "call_id": callID,
		"output": fmt.Sprintf("Wall time: 0.8 seconds\nProcess exited with code %d\nOutput:\n%s", code, s.output),
	})
}

func (c *codexFile) reply(at time.Time, text string) {
	c.message(at, "assistant", text)
	c.spend(at, text)
	c.write(at, "event_msg", record{"type": "task_complete", "turn_id": c.turnID, "last_agent_message": text})
}

func (c *codexFile) title(at time.Time, text string) {
	c.disk.append(filepath.Join(".codex", "session_index.jsonl"), at,
		record{"id": c.id, "thread_name": text, "updated_at": stamp(at)})
}
