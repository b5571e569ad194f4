package claude

import (
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"whowaits/internal/session"
)

const (
	// sidechainSuffix makes a subagent's id of the uuid of its first record.
	sidechainSuffix = "-sidechain"
	// maxSidechains is far more than run at once.
	maxSidechains = 32
	// headLength, in bytes, takes in isSidechain, which is written before the message.
	headLength = 256
)

// sidechain is a subagent of Claude Code 1. It has no id and no file: its records lie among its
// parent's, each naming the one before.
type sidechain struct {
	_    struct{} `cbor:",toarray"`
	ID   string
	Leaf uint64 // the key of its latest record's uuid
}

// Divide implements agent.Divider. A record whose chain is not known stays with the parent.
func (p *parser) Divide(line string, give func(sessionID, line string)) (own bool) {
	if head := line[:min(len(line), headLength)]; p.subagent || !strings.Contains(head, "true") || !gjson.Get(head, "isSidechain").Bool() {
		return true
	}
	r := readRecord(line)
	var chain sidechain
	if i := slices.IndexFunc(p.Sidechains, func(s sidechain) bool { return s.Leaf == session.KeyOf(r.parent.Str) }); i >= 0 {
		chain = p.Sidechains[i]
		p.Sidechains = slices.Delete(p.Sidechains, i, i+1)
	} else if beginsSidechain(&r, line) {
		chain.ID = r.uuid + sidechainSuffix
	} else {
		return true
	}
	if r.uuid != "" {
		chain.Leaf = session.KeyOf(r.uuid)
	}
	p.Sidechains = append(p.Sidechains[max(len(p.Sidechains)-maxSidechains+1, 0):], chain)
	give(chain.ID, line)
	return false
}

// beginsSidechain reports whether r is the brief of a subagent that has no id of its own.
func beginsSidechain(r *record, line string) bool {
	const longestUUID = 64
	return r.kind == "user" && r.parent.Str == "" && r.uuid != "" && r.uuid == session.Excerpt(r.uuid, longestUUID) &&
		spoken(r.message.Get("content")) != warmUp && !gjson.Get(line, "agentId").Exists()
}

// IsPart implements agent.Divider.
func (*parser) IsPart(id string) bool { return strings.HasSuffix(id, sidechainSuffix) }
