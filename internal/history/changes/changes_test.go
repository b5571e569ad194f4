package changes

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/aymanbagabas/go-udiff"

	"whowaits/internal/agent"
	"whowaits/internal/agent/agenttest"
	"whowaits/internal/session"
)

func patched(path, diff string) Edit {
	return Edit{FileEdit: session.FileEdit{Path: path, Hunks: agent.Hunks(diff)}}
}

func whole(path, note, content string) Edit { return Edit{FileEdit: agent.Whole(path, note, content)} }

func noted(path, note string) Edit { return Edit{FileEdit: session.FileEdit{Path: path, Note: note}} }

// describe puts the files under /r on a line each, with the hunks of the file a.
func describe(edits ...Edit) string {
	var out strings.Builder
	for _, f := range session.NewChanges(Files(edits, "/r", ""), "").Files {
		fmt.Fprintf(&out, "%s %s +%d -%d", f.Status, strings.TrimPrefix(f.OldPath+">"+f.Path, ">"), f.Added, f.Removed)
		for i, set := range []bool{f.InOrder, f.Incomplete, f.Outside, f.Binary, f.Folded} {
			if set {
				out.WriteString([]string{" in order", " incomplete", " outside", " binary", " folded"}[i])
			}
		}
		out.WriteString("\n")
	}
	for _, f := range Files(edits, "/r", "a") {
		for _, h := range f.Hunks {
			fmt.Fprintf(&out, "@%d,%d\n%s", h.Old, h.New, h.Lines)
		}
	}
	return out.String()
}

func TestEditsComeToOneDiffWhereTheRecordAllows(t *testing.T) {
	const a, b = "/r/a", "/r/b"
	first := patched(a, "@@ -10,3 +10,3 @@\n x\n-1\n+2\n y\n")
	binary := session.EditAction(agent.Whole(b, session.NoteNew, "\x00\n"))
	binary.Clean()
	for _, tc := range []struct {
		name  string
		edits []Edit
		want  string
	}{
		{"a line changed twice", []Edit{first, patched(a, "@@ -11 +11 @@\n-2\n+3\n")}, "modified a +1 -1\n@10,10\n x\n-1\n+3\n y\n"},
		{"undone", []Edit{first, patched(a, "@@ -11 +11 @@\n-2\n+1\n")}, ""},
		{
			"lines put above", []Edit{first, patched(a, "@@ -1 +1,2 @@\n+top\n z\n")},
			"modified a +2 -1\n@1,1\n+top\n z\n@10,11\n x\n-1\n+2\n y\n",
		},
		{
			"changed by a shell meanwhile", []Edit{first, patched(a, "@@ -11 +11 @@\n-7\n+8\n")},
			"modified a +2 -2 in order\n@10,10\n x\n-1\n+2\n y\n@11,11\n-7\n+8\n",
		},
		{"an empty file filled", []Edit{patched(a, "@@ -1 +1 @@\n+x\n")}, "modified a +1 -0\n@0,1\n+x\n"},
		{"no numbers", []Edit{patched(a, "@@\n-1\n+2\n"), patched(a, "@@\n-2\n+3\n")}, "modified a +2 -2 in order\n@0,0\n-1\n+2\n@0,0\n-2\n+3\n"},
		{"no numbers, in a known text", []Edit{whole(a, session.NoteNew, "v\nx = 1;\n"), patched(a, "@@\n-1\n+2\n")}, "added a +2 -0\n@0,1\n+v\n+x = 2;\n"},
		{"no numbers, and two places", []Edit{whole(b, session.NoteNew, "1\n1\n"), patched(b, "@@\n-1\n+2\n")}, "added b +3 -1 in order\n"},
		{"white space recorded loosely", []Edit{whole(b, session.NoteNew, "\tx\r\n\ty\r\n"), patched(b, "@@ -1,2 +1,2 @@\n   x\n-  y\n+  z\n")}, "added b +2 -0\n"},
		{"an absurd line number", []Edit{patched(a, "@@ -999999999 +999999999 @@\n-1\n+2\n")}, "modified a +1 -1\n@999999999,999999999\n-1\n+2\n"},
		{"written over what is unknown", []Edit{whole(b, session.NoteWhole, "1\n"), whole(b, session.NoteWhole, "2\n3\n")}, "written b +2 -0 incomplete\n"},
		{"made and deleted", []Edit{whole(a, session.NoteNew, "1\n"), noted(a, session.NoteDeleted)}, ""},
		{"deleted unseen", []Edit{noted(a, session.NoteDeleted)}, "deleted a +0 -0 incomplete\n"},
		{"deleted and made again", []Edit{whole(a, session.NoteDeleted, "1\n2\n"), whole(a, session.NoteNew, "1\n3\n")}, "modified a +1 -1\n@1,1\n 1\n-2\n+3\n"},
		{"renamed and edited", []Edit{noted(b, "moved to /r/a"), first}, "renamed b>a +1 -1\n@10,10\n x\n-1\n+2\n y\n"},
		{"renamed and back", []Edit{noted(a, "moved to /r/b"), noted(b, "moved to /r/a")}, ""},
		{"renamed and deleted", []Edit{noted("/r/c", "moved to /r/b"), whole(b, session.NoteDeleted, "1\n")}, "deleted c +0 -1\n"},
		{"new and renamed", []Edit{whole(a, session.NoteNew, ""), noted(a, "moved to /r/né w")}, "added né w +0 -0\n"},
		{"binary", []Edit{{FileEdit: binary.Edits[0]}}, "added b +0 -0 binary\n"},
		{
			"outside, large and generated",
			[]Edit{whole("/rest/x", session.NoteNew, "1"), whole(b, session.NoteNew, strings.Repeat("1\n", 501)), whole("/r/web/yarn.lock", session.NoteNew, "1")},
			"added b +501 -0 folded\nadded web/yarn.lock +1 -0 folded\nadded /rest/x +1 -0 outside\n",
		},
	} {
		agenttest.Equal(t, tc.name, describe(tc.edits...), tc.want)
	}
}

// history is a file that is edited at random. It is absent while content is nil.
type history struct {
	*rand.Rand
	path, ending string
	versions     []*string
	edits        []Edit
}

func (h *history) lines(n int) (lines []string) {
	for range n {
		lines = append(lines, fmt.Sprint("\tline ", h.Uint64(), h.ending))
	}
	return lines
}

// vary returns a text with a few lines replaced, now and then with no final line feed.
func (h *history) vary(text string) *string {
	var lines []string
	for l := range strings.Lines(text) {
		lines = append(lines, strings.TrimRight(l, "\r\n")+h.ending)
	}
	for range 1 + h.IntN(3) {
		at := h.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(at+h.IntN(4), len(lines)), h.lines(h.IntN(4))...)
	}
	text = strings.Join(lines, "")
	if h.IntN(4) == 0 {
		text = strings.TrimSuffix(text, h.ending)
	}
	return &text
}

func (h *history) step(t *testing.T) {
	now, next := h.versions[len(h.versions)-1], h.versions[h.IntN(len(h.versions))] // which undoes edits
	switch roll := h.IntN(12); {
	case now == nil:
		next = h.vary(strings.Join(h.lines(20), ""))
	case roll == 0:
		next = nil
	case roll > 2:
		next = h.vary(*now)
	}
	switch {
	case now == nil:
		h.edits = append(h.edits, whole(h.path, session.NoteNew, *next))
	case next == nil:
		h.edits = append(h.edits, whole(h.path, session.NoteDeleted, *now))
	default:
		diff, err := udiff.ToUnified("", "", *now, udiff.Lines(*now, *next), 1+2*h.IntN(2))
		agenttest.Must(t, err)
		h.edits = append(h.edits, patched(h.path, diff))
	}
	h.versions = append(h.versions, next)
}

func TestRandomEditsAgreeWithGit(t *testing.T) {
	dir := t.TempDir()
	git := func(args ...string) string {
		cmd := exec.CommandContext(t.Context(), "git", args...)
		cmd.Dir, cmd.Env = dir, []string{"GIT_CONFIG_NOSYSTEM=1", "HOME=" + dir}
		out, err := cmd.Output()
		agenttest.Must(t, err)
		return string(out)
	}
	put := func(name string, content *string) {
		agenttest.Must(t, os.RemoveAll(filepath.Join(dir, name)))
		if content != nil {
			agenttest.Must(t, os.WriteFile(filepath.Join(dir, name), []byte(*content), 0o600))
		}
	}
	histories := map[string]*history{}
	for seed := range uint64(400) {
		name := fmt.Sprint("fïle ", seed)
		h := &history{Rand: rand.New(rand.NewPCG(seed, 0)), path: "/r/" + name, ending: []string{"\n", "\r\n"}[seed%2], versions: []*string{nil}}
		if seed%5 > 0 {
			h.versions[0] = h.vary(strings.Join(h.lines(5+h.IntN(80)), ""))
		}
		for range 1 + h.IntN(8) {
			h.step(t)
		}
		histories[name] = h
		put(name, h.versions[0])
	}
	git("init", "--quiet")
	git("add", ".")
	base := strings.TrimSpace(git("write-tree"))
	got := map[string]string{}
	for name, h := range histories {
		last := h.versions[len(h.versions)-1]
		put(name, last)
		for _, f := range Files(h.edits, "/r", name) {
			got[f.Path] = fmt.Sprint(f.Added, "\t", f.Removed)
			agenttest.Equal(t, name+": doubts", f.InOrder || f.Incomplete, false)
			agenttest.Equal(t, name+": added, deleted", []bool{f.Status == session.FileAdded, f.Status == session.FileDeleted}, []bool{h.versions[0] == nil, last == nil})
			agenttest.Equal(t, name+": the text after its hunks", applyHunks(t, orEmpty(h.versions[0]), f.Hunks), orEmpty(last))
		}
	}
	git("add", ".")
	want := map[string]string{}
	for row := range strings.SplitSeq(strings.TrimSuffix(git("diff", "--cached", "--numstat", "--minimal", "--no-renames", "-z", base), "\x00"), "\x00") {
		cut := strings.LastIndexByte(row, '\t')
		want[row[cut+1:]] = row[:cut]
	}
	agenttest.Equal(t, "lines added and removed", got, want)
}

func orEmpty(s *string) string {
	if s == nil {
		return ""
	}
	return *s
}

// applyHunks holds each hunk to its line numbers, on both sides.
func applyHunks(t *testing.T, before string, hunks []session.Hunk) string {
	lines := slices.Collect(strings.Lines(before))
	shift := 0
	for _, h := range hunks {
		old, added := side(h, '-'), side(h, '+')
		at := oldStart(h, len(old)) + shift
		agenttest.Equal(t, "a hunk's old lines", strings.Join(lines[at:at+len(old)], ""), strings.Join(old, ""))
		agenttest.Equal(t, "its new number", h.New, at+min(len(added), 1))
		lines, shift = slices.Replace(lines, at, at+len(old), added...), shift+len(added)-len(old)
	}
	return strings.Join(lines, "")
}

func FuzzEdits(f *testing.F) {
	f.Add("@@ -0,0 +1 @@\n+a\n", "@@ -3 +3 @@\n a\n-b\n\\ No newline\n@@ -1 +1 @@\n-a\n", uint8(0))
	f.Add("@@ -5 +5 @@\n+a\n", "@@\n-a\n+\n\\\n", uint8(7))
	f.Fuzz(func(t *testing.T, one, two string, choice uint8) {
		notes := []string{"", session.NoteNew, session.NoteDeleted, session.NoteWhole, session.NoteCell, "moved to /r/b"}
		edits := []Edit{patched("/r/a", one), patched("/r/a", two), patched("/r/a", one)}
		edits[0].Note, edits[1].Note = notes[int(choice)%len(notes)], notes[int(choice)/len(notes)%len(notes)]
		for _, file := range Files(edits, "/r", "a") {
			for _, h := range file.Hunks {
				agenttest.Equal(t, "a hunk's numbers are negative", h.Old < 0 || h.New < 0, false)
			}
		}
	})
}
