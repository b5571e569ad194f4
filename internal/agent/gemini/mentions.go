package gemini

import (
	"crypto/sha256"
	"io"
	"strings"

	"whowaits/internal/agent"
)

// The bounds on the search for a project's directory in its transcripts.
const (
	maxSearched      = 8 << 20 // bytes
	maxSearchedOfOne = 1 << 20
	maxTries         = 50_000 // in one file
	longestMention   = 256
)

// mentionedIn is mentioned for the start of a file.
func mentionedIn(path string, hash pathHash) string {
	file, _, err := agent.Open(path)
	if err != nil {
		return ""
	}
	defer file.Close()
	text, _ := io.ReadAll(io.LimitReader(file, maxSearchedOfOne)) // a part may do
	return mentioned(string(text), hash)
}

var unescape = strings.NewReplacer(`\\`, `\`, `\/`, `/`, `\"`, "\n", `"`, "\n", `\n`, "\n", `\r`, "\n", `\t`, "\n")

// mentioned returns the absolute path in some JSON, or the folder above one, that has a hash.
// Since a name may hold spaces and punctuation, a path is tried up to each of those.
func mentioned(json string, hash pathHash) string {
	text, tries := []byte(unescape.Replace(json)+"\n"), 0
	for start := 0; start < len(text) && tries < maxTries; start++ {
		if start > 0 && isWordByte(text[start-1]) || !beginsPath(text[start:]) {
			continue
		}
		for end := start + 2; end <= start+longestMention && text[end-1] != '\n'; end++ {
			if isWordByte(text[end]) {
				continue
			}
			tries++
			if sha256.Sum256(text[start:end]) == hash {
				return string(text[start:end])
			}
		}
	}
	return ""
}

// beginsPath takes text that ends in a line break.
func beginsPath(text []byte) bool {
	if text[0] == '/' {
		return isWordByte(text[1]) || text[1] == '.'
	}
	return isWordByte(text[0]) && text[1] == ':' && text[2] == '\\'
}

func isWordByte(c byte) bool {
	return c >= 0x80 || c == '_' || '0' <= c && c <= '9' || 'a' <= c && c <= 'z' || 'A' <= c && c <= 'Z'
}
