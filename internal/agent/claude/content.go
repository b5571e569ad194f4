package claude

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

// spoken returns the words in a user's content, less the context that programs put around
// them. A placeholder for each image comes last, so that a title begins with the words.
func spoken(content gjson.Result) string {
	if !content.IsArray() {
		return withoutContext(content.Str)
	}
	var words, images []string
	file := ""
	for _, block := range content.ForEach {
		switch kind := block.Get("type").Str; kind {
		case "image":
			images = append(images, placeholders[kind])
		case "document":
			file = placeholders[kind]
		default:
			words = append(words, withoutContext(block.Get("text").Str))
		}
	}
	return cmp.Or(joinLines(append(words, images...)...), file)
}

// attachedFiles names the documents that came with a prompt, a line for each.
func attachedFiles(content gjson.Result) string {
	var lines []string
	for _, block := range content.Get(`#(type=="document")#`).ForEach {
		lines = append(lines, "Attached "+cmp.Or(block.Get("title").Str, "a file"))
	}
	return joinLines(lines...)
}

var placeholders = map[string]string{"image": "[image]", "document": "[file]"}

// readResult returns a block's type, and the message that it gives if it is a tool's result.
func readResult(block gjson.Result) (kind string, m session.Message) {
	var output gjson.Result
	m.Kind = session.Result
	agent.Pick(block, "type", &kind, "tool_use_id", &m.CallID, "is_error", &m.Failed, "content", &output)
	m.Text = outputText(output)
	// The API's own tools have no is_error.
	m.Failed = m.Failed || output.IsObject() && strings.HasSuffix(output.Get("type").Str, "_error")
	return kind, m
}

// outputText returns what a tool gave: a string, a block, or a list of blocks.
func outputText(output gjson.Result) string {
	if output.IsObject() {
		return blockText(output)
	}
	if !output.IsArray() {
		return output.Str
	}
	var parts []string
	for _, block := range output.ForEach {
		parts = append(parts, blockText(block))
	}
	return joinLines(parts...)
}

// blockText leaves out what no reader could use, such as an image's bytes and encrypted pages.
func blockText(block gjson.Result) string {
	var kind, text, tool, title, address, code, stdout, stderr string
	var content, references gjson.Result
	agent.Pick(block, "type", &kind, "text", &text, "tool_name", &tool, "title", &title, "url", &address,
		"error_code", &code, "stdout", &stdout, "stderr", &stderr, "content", &content, "tool_references", &references)
	if text != "" {
		return text
	}
	parts := []string{placeholders[kind], tool, title, address, code, stdout, stderr, content.Str}
	for _, inner := range slices.Concat(content.Array(), references.Array()) {
		page := inner.Get("source")
		if page.Get("type").Str == "text" {
			parts = append(parts, page.Get("data").Str)
		}
		parts = append(parts, cmp.Or(inner.Get("text").Str, inner.Get("tool_name").Str))
	}
	if kind == "advisor_redacted_result" {
		parts = append(parts, "[encrypted advice]")
	}
	return joinLines(parts...)
}

func joinLines(parts ...string) string {
	return strings.Join(slices.DeleteFunc(parts, func(part string) bool { return part == "" }), "\n")
}
