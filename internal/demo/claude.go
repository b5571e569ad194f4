package demo

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

const (
	claudeVersion = "2.1.328"
	claudeModel   = "claude-opus-5-5"
)

// claudeFile writes a Claude Code transcript.
type claudeFile struct {
	disk    *disk
	task    task
	id      string
	agentID string // set on a subagent, which shares its parent's id
	leaf    any    // the uuid of the last record; nil before the first
	usage   usage
	file    workingCopy

	// A fork opens with a copy of these. Live sessions keep none.
	forkable bool
	written  []record
}

func newClaudeFile(d *disk, t task) *claudeFile {
	return &claudeFile{disk: d, task: t, id: uuid.NewString(), file: workingCopy{code: t.code()}}
}

func (c *claudeFile) name() string {
	slug := strings.ReplaceAll(c.task.directory(), "/", "-")
	base := filepath.Join(".claude", "projects", slug, c.id)
	if c.agentID != "" {
		base = filepath.Join(base, "subagents", "agent-"+c.agentID)
	}
	return base + ".jsonl"
}

func (c *claudeFile) write(at time.Time, kind string, r record) {
	r["type"], r["timestamp"], r["version"] = kind, stamp(at), claudeVersion
	r["sessionId"], r["cwd"], r["gitBranch"] = c.id, c.task.directory(), c.task.branch
	r["parentUuid"], r["uuid"] = c.leaf, uuid.NewString()
	r["isSidechain"], r["entrypoint"] = c.agentID != "", "cli"
	if c.agentID != "" {
		r["agentId"] = c.agentID
	}
	c.leaf = r["uuid"]
	c.disk.append(c.name(), at, r)
	if c.forkable {
		c.written = append(c.written, r)
	}
}

// respond writes one model response: a record per block, each with the whole usage.
func (c *claudeFile) respond(at time.Time, stopReason, text string, blocks ...record) {
	if text != "" {
		blocks = slices.Insert(blocks, 0, record{"type": "text", "text": text})
	}
	id := newID("msg_")
	input, cached, output := c.usage.next(text)
	for _, b := range blocks {
		c.write(at, "assistant", record{"message": record{
			"id": id, "type": "message", "role": "assistant", "model": claudeModel,
			"content": []record{b}, "stop_reason": stopReason,
			"usage": record{
				"input_tokens": input, "output_tokens": output,
				"cache_read_input_tokens": cached, "cache_creation_input_tokens": input / 2,
			},
		}})
	}
}

func (c *claudeFile) prompt(at time.Time, text string) {
	r := record{"message": record{"role": "user", "content": text}}
	if c.agentID == "" {
		r["promptSource"] = "typed"
	}
	c.write(at, "user", r)
}

func (c *claudeFile) call(at time.Time, s step) string {
	id := newID("toolu_")
	if s.tool == "Edit" {
		c.file.edit()
	}
	c.respond(at, "tool_use", s.say, record{"type": "tool_use", "id": id, "name": s.tool, "input": c.input(s)})
	return id
}

// input returns that of s, which must be the latest call.
func (c *claudeFile) input(s step) record {
	if s.tool == "Edit" {
		return record{"file_path": c.task.path(), "old_string": c.file.last.old, "new_string": c.file.last.new, "replace_all": false}
	}
	return s.input
}

func (c *claudeFile) result(at time.Time, callID string, s step) {
	output := s.output
	if s.failed && s.tool == "Bash" {
		output = "Exit code 1\n" + output
	}
	r := record{"message": record{"role": "user", "content": []record{
		{"type": "tool_result", "tool_use_id": callID, "content": output, "is_error": s.failed},
	}}}
	switch p := c.file.last; {
	case s.failed:
	case s.tool == "Edit":
		r["toolUseResult"] = record{"filePath": c.task.path(), "structuredPatch": []record{
			{"oldStart": p.start, "oldLines": p.before, "newStart": p.start, "newLines": p.after, "lines": p.lines},
		}}
	case s.tool == "Write":
		r["toolUseResult"] = record{
			"type": "create", "filePath": s.input["file_path"], "content": s.input["content"], "structuredPatch": []record{},
		}
	}
	c.write(at, "user", r)
}

func (c *claudeFile) reply(at time.Time, text string) {
	c.respond(at, "end_turn", text)
	if c.agentID == "" {
		c.write(at, "system", record{"subtype": "turn_duration"})
	}
}

func (c *claudeFile) apiError(at time.Time, status int, text string) {
	c.write(at, "assistant", record{"isApiErrorMessage": true, "apiErrorStatus": status, "message": record{
		"id": uuid.NewString(), "type": "message", "role": "assistant", "model": "<synthetic>",
		"content": []record{{"type": "text", "text": text}}, "stop_reason": "stop_sequence",
	}})
	c.write(at, "system", record{"subtype": "turn_duration"})
}

func (c *claudeFile) title(at time.Time, text string) {
	c.disk.append(c.name(), at, record{"type": "ai-title", "aiTitle": text, "sessionId": c.id})
}

// subagent starts the transcript of a child of c.
func (c *claudeFile) subagent() *claudeFile {
	return &claudeFile{disk: c.disk, task: c.task, id: c.id, agentID: newID("a")}
}

// fork starts a new session that opens with a copy of c, which must be forkable.
func (c *claudeFile) fork(at time.Time) *claudeFile {
	f := newClaudeFile(c.disk, c.task)
	f.leaf, f.usage, f.file = c.leaf, c.usage, c.file
	for _, r := range c.written {
		r["sessionId"], r["forkedFrom"] = f.id, record{"sessionId": c.id, "messageUuid": r["uuid"]}
		c.disk.append(f.name(), at, r)
	}
	return f
}
