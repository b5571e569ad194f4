package harness

import (
	"context"
	"encoding/json"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"time"

	"whowaits/internal/server/wire"
)

// Truth is what the generator says a reader should find in a corpus.
type Truth struct {
	Totals struct {
		Counts
		Sessions int   `json:"sessions"`
		Bytes    int64 `json:"bytes"`
	} `json:"totals"`
	Planted  []Plant       `json:"planted"`
	Sessions []TrueSession `json:"sessions"`
	// Edited has the file names that the fewest and the most sessions edited.
	Edited []struct {
		Name     string `json:"name"`
		Sessions int    `json:"sessions"`
	} `json:"edited"`
}

// Plant is a rare word, with the ids of the sessions that hold it.
type Plant struct {
	Word     string   `json:"word"`
	Sessions []string `json:"sessions"`
}

// Counts are the sums that a session, a client and a corpus all have.
type Counts struct {
	Prompts int         `json:"user_prompts"`
	Calls   int         `json:"tool_calls"`
	Errors  int         `json:"tool_errors"`
	Tokens  wire.Tokens `json:"tokens"`
}

// TrueSession is one generated transcript.
type TrueSession struct {
	Counts
	ID           string    `json:"id"`
	Agent        string    `json:"agent"`
	Directory    string    `json:"cwd"`
	Path         string    `json:"path"` // relative to the home folder
	LastActivity time.Time `json:"last_activity"`
}

// Add adds o to c.
func (c *Counts) Add(o Counts) {
	c.Prompts += o.Prompts
	c.Calls += o.Calls
	c.Errors += o.Errors
	c.Tokens.Input += o.Tokens.Input
	c.Tokens.Output += o.Tokens.Output
	c.Tokens.CacheRead += o.Tokens.CacheRead
	c.Tokens.CacheWrite += o.Tokens.CacheWrite
}

// Sum adds up the totals that the daemon keeps per client.
func Sum(clients []wire.ClientTotal) (sessions int, sum Counts) {
	for _, c := range clients {
		sessions += c.Sessions
		sum.Add(Counts{c.Prompts, c.Calls, c.Errors, c.Tokens})
	}
	return sessions, sum
}

// Generate writes a synthetic history into home. It needs python3.
func Generate(ctx context.Context, root, home string, sessions int) error {
	script := filepath.Join(root, "testdata", "tools", "gen-history.py")
	out, err := exec.CommandContext(ctx, "python3", script, home, "--sessions", strconv.Itoa(sessions)).CombinedOutput()
	if err != nil {
		return fmt.Errorf("generate a history with python3: %w\n%s", err, out)
	}
	return nil
}

// ReadTruth reads the answers that Generate leaves in home when it has finished.
func ReadTruth(home string) (Truth, error) {
	var truth Truth
	text, err := os.ReadFile(filepath.Join(home, "truth.json"))
	if err != nil {
		return truth, err
	}
	err = json.Unmarshal(text, &truth)
	return truth, err
}
