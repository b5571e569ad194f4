package config

import (
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/pflag"
)

// choice is one of a few words.
type choice struct {
	word  string
	among []string
}

func (c *choice) Type() string   { return "choice" }
func (c *choice) String() string { return c.word }

func (c *choice) Set(text string) error {
	text = strings.ToLower(text)
	if !slices.Contains(c.among, text) {
		return fmt.Errorf("not among %q", c.among)
	}
	c.word = text
	return nil
}

// Choices returns the words that f takes, or nil if it takes others too.
func Choices(f *pflag.Flag) []string {
	if c, ok := f.Value.(*choice); ok {
		return c.among
	} else if f.Name == "notify-events" {
		return append(slices.Clone(notifyEvents), "none")
	}
	return nil
}
