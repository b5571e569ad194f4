// Package setup puts our hooks into the agents' settings, and takes them out.
// It plans a Change first, so that the user can see it before it is applied.
package setup

import (
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strings"

	"github.com/aymanbagabas/go-udiff"

	"whowaits/internal/agent"
)

// pluginMark is in the first line of a plugin that we may replace or delete.
const pluginMark = "written by whowaits setup"

// Change is a planned edit of one file.
type Change struct {
	Path string
	// Moves says that hooks which are not ours get another place in their list.
	Moves bool

	before, after file
	receiptPath   string
	receipt       *receipt // set by a first install
	ownFolder     string   // to be removed too, if that leaves it empty
}

// Install plans what makes a call our hook for the data folder. a must have Hooks.
func Install(a agent.Agent, data string) (*Change, error) {
	c, err := plan(a, data)
	if err != nil {
		return nil, err
	}
	c.after.exists = true
	if a.Hooks.Plugin == nil {
		if c.after.text, err = addHooks(c.before.text, a, func(event string) string { return hookCommand(a, data, event) }); err != nil {
			return nil, c.describe(err)
		}
		if !hasHooks(c.before.text, a) {
			c.receipt = newReceipt(c.before, c.after.text, a)
		}
		if hasLine(c.after.text, a) {
			return c, c.SetStatusLine(a, data, true)
		}
		return c, nil
	}
	if c.before.exists && !isOurPlugin(c.before.text) {
		return nil, c.describe(errors.New("whowaits setup did not write it; move it aside"))
	}
	c.after.text = a.Hooks.Plugin(Command(a, data))
	if !c.before.exists {
		c.receipt = &receipt{}
		if _, err := os.Stat(filepath.Dir(c.before.target)); err != nil {
			c.receipt.Folder = filepath.Dir(c.before.target)
		}
	}
	return c, nil
}

// Remove plans the undoing of Install, for whichever data folder that was. If it
// was this one, a file with no other edits since gets back its very bytes.
func Remove(a agent.Agent, data string) (*Change, error) {
	c, err := plan(a, data)
	if err != nil {
		return nil, err
	}
	if a.Hooks.Plugin != nil {
		if isOurPlugin(c.before.text) {
			c.after, c.ownFolder = file{target: c.before.target}, loadReceipt(c.receiptPath).Folder
		}
		return c, nil
	}
	if c.after.text, c.Moves, err = dropAll(c.before.text, a); err != nil {
		return nil, c.describe(err)
	}
	if !c.Empty() {
		c.after = loadReceipt(c.receiptPath).restore(c.after)
	}
	return c, nil
}

func plan(a agent.Agent, data string) (*Change, error) {
	c := &Change{Path: a.Hooks.File, receiptPath: filepath.Join(data, "setup", url.QueryEscape(a.Key())+".json")}
	var err error
	c.before, err = readFile(c.Path)
	c.after = c.before
	return c, c.describe(err)
}

func isOurPlugin(text string) bool {
	first, _, _ := strings.Cut(text, "\n")
	return strings.Contains(strings.ToLower(first), pluginMark)
}

func (c *Change) describe(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", c.Path, err)
}

// Empty reports whether the file is already as it should be.
func (c *Change) Empty() bool { return c.before == c.after }

// Diff returns the change as a unified diff.
func (c *Change) Diff() string {
	label := func(f file) string {
		if !f.exists {
			return "/dev/null"
		}
		return c.Path
	}
	return udiff.Unified(label(c.before), label(c.after), c.before.text, c.after.text)
}

// Apply makes the change in one step, unless the file is no longer what was planned on.
func (c *Change) Apply() error {
	switch now, err := readFile(c.Path); {
	case err != nil:
		return c.describe(err)
	case now != c.before:
		return c.describe(errors.New("it changed after it was shown; run setup again"))
	}
	if err := c.after.save(); err != nil {
		return c.describe(err)
	}
	if c.ownFolder == filepath.Dir(c.after.target) {
		_ = os.Remove(c.ownFolder) // it stays if the user has put anything there
	}
	if c.receipt != nil {
		_ = c.receipt.save(c.receiptPath) // without it, Remove is only less exact
	}
	return nil
}
