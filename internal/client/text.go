package client

import (
	"slices"
	"strings"

	"whowaits/internal/server/wire"
)

// MinuteLayout is how the CLI and the MCP server write a time.
const MinuteLayout = "2006-01-02 15:04"

// JoinKnown joins the parts that are not empty.
func JoinKnown(separator string, parts ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(parts), func(part string) bool { return part == "" }), separator)
}

// OrEmpty reads a field that may be null.
func OrEmpty(field *string) string {
	if field == nil {
		return ""
	}
	return *field
}

// AskLine returns an ask's summary and the labels of its options, or "" for no ask.
func AskLine(ask *wire.Ask) string {
	if ask == nil {
		return ""
	}
	parts := []string{ask.Summary}
	for _, option := range ask.Options {
		parts = append(parts, "["+option.Label+"]")
	}
	return JoinKnown(" ", parts...)
}
