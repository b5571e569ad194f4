package codex

import (
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
	"whowaits/internal/session/lazyregexp"
)

// outcome is what a call's output says of how it went.
type outcome int

const (
	succeeded  outcome = iota // or it does not say
	exitedBad                 // by an exit code
	saidFailed                // by its words alone
)

// readOutput returns the text of a call's output, in any of its forms, and what that says.
func readOutput(output gjson.Result) (string, outcome) {
	if output.IsObject() {
		text, said := readText(agent.Text(output.Get("content")))
		if output.Get("success").Type == gjson.False {
			said = exitedBad
		}
		return text, said
	}
	return readText(agent.Text(output))
}

func readText(text string) (string, outcome) {
	switch {
	case agent.HasPrefix(text, `{"output":`, `{"metadata":`) && agent.ValidObject(text):
		var output, metadata gjson.Result
		agent.Pick(gjson.Parse(text), "output", &output, "metadata", &metadata)
		if code := metadata.Get("exit_code"); code.Int() != 0 {
			return output.Str, exitedBad
		} else if code.Exists() {
			return output.Str, succeeded
		}
	case agent.HasPrefix(text, "Chunk ID:", "Wall time:", "Exit code:", "Process exited"):
		return text, readHeader(text)
	case strings.HasPrefix(text, "Command: "): // which may have any lines
		_, header, _ := strings.Cut(text, "\nChunk ID:")
		return text, readHeader(header)
	case strings.HasPrefix(text, `{"content":`) && strings.HasSuffix(text, `"isError":true}`),
		failureWords.MatchString(text[:min(len(text), 200)]):
		return text, saidFailed
	}
	return text, succeeded
}

// readHeader reads the lines that Codex puts above a tool's output. What
// follows "Output:" is the tool's own, and may say anything.
func readHeader(text string) outcome {
	for line := range strings.Lines(text) {
		line = strings.TrimSpace(line)
		switch {
		case line == "Output:", line == "Process exited with code 0", line == "Exit code: 0":
			return succeeded
		case agent.HasPrefix(line, "Process exited with code ", "Exit code: "):
			return exitedBad
		case strings.HasPrefix(line, "aborted by user"):
			return saidFailed
		}
	}
	return succeeded
}

// failureWords matches how Codex begins an output when a tool did not run, or broke. It
// records no status with these, and the words differ by version and by tool.
var failureWords = lazyregexp.New(`^(?:` + strings.Join([]string{
	`[Ee]rr(?:or)?\b`, `aborted`, `[Rr]ejected`, `[Ff]ailed (?:to|in) `, `[Uu]nable to `, `[Ii]nvalid `, `unsupported `, `missing `, `cannot `,
	`(?:[\w./]+ ){1,3}(?:failed|error|rejected|timed out|(?:was )?cancelled|aborted)(?:$|[:;.\n]| (?:for|by|with|in|after|before|due) )`, `\w+ failed to `,
	`user (?:rejected|cancelled) `, `approval policy is `, `Full-history forked `, `Agent depth limit `, `[Uu]nknown (?:model|process|agent_type) `,
	`collab manager unavailable`, `Provide (?:either|one of:) message`, `(?:Empty message|Items) can't `, `image path .* is not a file`,
	`(?:Service tier|Reasoning effort) \S+ is not supported`, `\S+ only supports `, `\w+ could not resolve `, `offset exceeds `,
	`\w+ is (?:unavailable|disabled|not (?:allowed|supported|available)|a TODO)`, `\w+ handler received unsupported `,
	`\w+ (?:requires|expects|can only be|must (?:not )?(?:be|contain)) `, `(?:live )?agent (?:with id|path) \S+ (?:not found|is closed|already exists)`,
	`[^\n]*rejected by user`, "`[^\n]*` rejected: ", `(?:Tool call|Command) blocked by `, `MCP tool call (?:requires|blocked) `,
}, "|") + `)`)
