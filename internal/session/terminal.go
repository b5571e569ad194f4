package session

import (
	"fmt"
	"hash/crc32"
	"path/filepath"
	"strings"
)

// Terminal says where a session runs.
type Terminal struct {
	Kind   string `json:"Kind"`
	Target string `json:"Target"`         // for Herdr, the qualified pane id
	Socket string `json:"Socket"`         // of the pane's tmux server, if known
	Ours   bool   `json:"Ours,omitempty"` // we made the pane, to start the session
	PID    int    `json:"-"`              // of the process that shows the session there, if that is not the session's own
}

// The kinds of terminal.
const (
	Tmux  = "tmux"
	Herdr = "herdr"
)

// DefaultHerdr is the name of the Herdr session whose ids carry no prefix.
const DefaultHerdr = "default"

// Qualify makes a pane or workspace id unique across Herdr sessions.
func Qualify(herdrSession, id string) string {
	if herdrSession == DefaultHerdr || id == "" {
		return id
	}
	return herdrSession + "/" + id
}

// Unqualify undoes Qualify. It also accepts the default session's name as a prefix.
func Unqualify(qualified string) (herdrSession, id string) {
	if herdrSession, id, found := strings.Cut(qualified, "/"); found {
		return herdrSession, id
	}
	return DefaultHerdr, qualified
}

// Mark returns the id of a Herdr pane or workspace on m as other machines show it, such as
// "w1:p2@5e0c71aa". Every Herdr counts from w1:p1, and two machines may have one name.
func (m Machine) Mark(id string) string {
	if id == "" {
		return ""
	}
	return fmt.Sprintf("%s@%08x", id, crc32.ChecksumIEEE([]byte(m.ID)))
}

// HerdrSessionAt returns the name of the Herdr session that has this socket.
func HerdrSessionAt(socket string) string {
	if dir := filepath.Dir(socket); filepath.Base(filepath.Dir(dir)) == "sessions" {
		return filepath.Base(dir)
	}
	return DefaultHerdr
}

// TerminalOf returns the pane that a process with this environment runs in.
func TerminalOf(getenv func(string) string) Terminal {
	if pane := getenv("HERDR_PANE_ID"); pane != "" {
		return Terminal{Kind: Herdr, Target: Excerpt(Qualify(HerdrSessionAt(getenv("HERDR_SOCKET_PATH")), pane), TitleLength)}
	}
	if pane := getenv("TMUX_PANE"); pane != "" {
		return Terminal{Kind: Tmux, Target: Excerpt(pane, TitleLength), Socket: tmuxSocket(getenv("TMUX"))}
	}
	return Terminal{}
}

// tmuxSocket reads $TMUX, which is "SOCKET,PID,SESSION". The socket's path may hold commas.
func tmuxSocket(variable string) string {
	parts := strings.Split(variable, ",")
	return strings.Join(parts[:max(len(parts)-2, 0)], ",")
}
