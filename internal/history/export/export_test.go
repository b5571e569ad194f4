package export

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/yuin/goldmark/v2/extension"
	"github.com/yuin/goldmark/v2/parser"
	ghtml "github.com/yuin/goldmark/v2/renderer/html"
	"golang.org/x/net/html"

	"whowaits/internal/agent"
	"whowaits/internal/session"
)

var formats = []Format{Markdown, JSON, HTML}

func document(messages ...session.Message) *Document {
	return &Document{
		Conversation: Conversation{session.Session{ID: "0000-5d0a1960"}, func(yield func(session.Numbered, error) bool) {
			for i, m := range messages {
				if m.Kind == session.Call {
					m.Action = agent.Tools{"Bash": session.ActionCommand}.Call("", m.Tool, m.Input).Action
				}
				if !yield(session.Numbered{Seq: i + 1, ID: i + 1, Message: m}, nil) {
					return
				}
			}
		}},
		SessionJSON: func(s *session.Session) any { return s },
		MessageJSON: func(_ *session.Session, m *session.Numbered) any { return m },
	}
}

// saying returns a session with text wherever an agent's text can be.
func saying(text string) *Document {
	input, _ := json.Marshal(map[string]string{"file_path": text, "old_string": "x", "new_string": text})
	d := document(session.Message{Kind: session.Call, Tool: "Edit", Input: string(input)}, session.Message{Kind: session.Result, Text: text},
		session.Message{Kind: session.Prompt, Text: text}, session.Message{Kind: session.Thinking, Text: text},
		session.Message{Kind: session.Reply, Text: text}, session.Message{Kind: session.Notice, Text: text},
		session.Message{Kind: session.Notice, Text: text, Link: &session.Link{URL: text}},
		session.Message{Kind: session.Notice, Text: text, Link: &session.Link{URL: "https://example.com/" + text}},
		session.Message{Kind: session.Notice, Text: text, Link: &session.Link{SessionID: text, URL: text}},
		session.Message{Kind: session.Call, Tool: text, Text: text, Input: text})
	d.Session.Title, d.Session.Directory, d.Session.Branch = text, text, text
	d.Subagents = []Conversation{{session.Session{ID: "child", Name: text, Details: session.Details{ParentID: d.Session.ID}}, d.Messages}}
	return d
}

func written(t testing.TB, d *Document, format Format) string {
	t.Helper()
	var out strings.Builder
	if err := d.Write(&out, format); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func inOrder(t *testing.T, text string, parts ...string) {
	t.Helper()
	rest := text
	for _, part := range parts {
		var found bool
		_, rest, found = strings.Cut(rest, part)
		if !found {
			t.Fatalf("%q is missing or out of order in:\n%s", part, text)
		}
	}
}

// view renders Markdown as carelessly as any viewer might.
func view(markdown []byte, to *bytes.Buffer) error {
	document := parser.New(parser.WithExtensions(extension.NewTableParser())).Parse(markdown)
	return ghtml.New(ghtml.WithUnsafe(), ghtml.WithExtensions(extension.NewTableHTMLRenderer())).Render(to, markdown, document)
}

func FuzzTextStaysText(f *testing.F) {
	for _, seed := range []string{
		"<script>alert(1)</script>", "</title></pre><img src=x onerror=alert(1)>", "![a](https://example.com/a.png)", "\\\\<img src=x>",
		"[a](javascript:alert(1)) <javascript:alert(1)> [b](JaVa&#115;cript:x) [](//example.com)", "![a]\n\n[a]: https://example.com/a.png",
		"[a]\n\n[a]: javascript:x", "```\nnever closed", "````\n```\n<img src=x>", "a|b\n-|-\n`x|<img src=x>`", "<a href=\"`\">`<img src=x>`",
		"<!--", "a\r<img src=x>", "\x1b]0;title\a\x1b[31mred\x1b[0m\u009b\u202e", "<\x1b[0mimg src=x>", "\t<img src=x>", "[![a](http://x/a)](http://x)",
		"![<img src=x>](<\"><img src=x>)", "```\"><img src=x>\na\n```", "# Heading\n## User", "javascript:alert(1)", "\"onclick=\"x",
		"&#1;&#x202e;", "a|b\n-|-\n`x\\|<img src=x>`",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		d := saying(session.Clean(text))
		for _, format := range formats {
			if file := written(t, d, format); strings.ContainsFunc(file, isControl) || format == JSON && !json.Valid([]byte(file)) {
				t.Errorf("bad %s: %q", format, file)
			}
		}
		var rendered bytes.Buffer
		if err := view([]byte(written(t, d, Markdown)), &rendered); err != nil {
			t.Fatal(err)
		}
		if !strings.HasSuffix(rendered.String(), "<p><em>"+endNote+"</em></p>\n") {
			t.Errorf("something was left open:\n%s", &rendered)
		}
		checkInert(t, rendered.String())
		_, page, _ := strings.Cut(written(t, d, HTML), "</head>")
		checkInert(t, page)
	})
}

func checkInert(t *testing.T, page string) {
	t.Helper()
	tags := strings.Fields("a b blockquote body br code dd del details div dl dt em footer h1 h2 h3 h4 h5 h6 header hr ins li main ol p pre section span " +
		"strong summary table tbody td th thead tr ul")
	attributes := strings.Fields("align aria-label class href id start style title")
	for tokens := html.NewTokenizer(strings.NewReader(page)); tokens.Next() != html.ErrorToken; {
		token := tokens.Token()
		if token.Type == html.TextToken || token.Type == html.EndTagToken {
			continue
		}
		if !slices.Contains(tags, token.Data) || slices.ContainsFunc(token.Attr, func(a html.Attribute) bool {
			return !slices.Contains(attributes, a.Key) || a.Key == "href" && !isWebLink(a.Val) && !strings.HasPrefix(a.Val, "#m") && !strings.HasPrefix(a.Val, "#s1")
		}) {
			t.Fatalf("found %s in:\n%s", token, page)
		}
	}
}

func TestFormattingSurvives(t *testing.T) {
	d := document(session.Message{Kind: session.Reply, Text: "Use **`List<T>`**, not <b>, see [docs](https://example.com).\n\n```go\na := b[i](<-c)\n```"})
	inOrder(t, written(t, d, Markdown), "## Agent\n\n> Use **`List<T>`**, not \\<b>, see [docs](https://example.com).\n>\n> ```go\n> a := b[i](<-c)\n")
	inOrder(t, written(t, d, HTML), `id="m1"`, "<strong><code>List&lt;T&gt;</code></strong>, not &lt;b&gt;", `<a href="https://example.com">`, `href="#m1"`)
}

func TestANoticeKeepsItsLink(t *testing.T) {
	token := "ghp_" + strings.Repeat("a1B2", 9)
	d := document(session.Message{Kind: session.Notice, Text: "Pull request #7", Link: &session.Link{URL: "https://example.com/pull/7?a=1&b=2"}},
		session.Message{Kind: session.Notice, Text: "Continued", Link: &session.Link{SessionID: "next"}},
		session.Message{Kind: session.Notice, Text: "Private", Link: &session.Link{URL: "https://example.com/?t=" + token}})
	inOrder(t, written(t, d, Markdown), "Pull request #7", "<https://example.com/pull/7?a=1&b=2>", "Continued", "session next", token)
	inOrder(t, written(t, d, HTML), "Pull request #7", `<a href="https://example.com/pull/7?a=1&amp;b=2">`, "Continued: session next")
	for _, format := range formats {
		if strings.Contains(written(t, d.Redacted(), format), token) {
			t.Errorf("a redacted %s has the secret in a link", format)
		}
	}
}

func TestIntricateTextIsLeftUnformatted(t *testing.T) {
	r := strings.Repeat
	for _, text := range []string{r("- ", 500) + "a", r("a@", 9000), r("|a", 60) + "\n" + r("|-", 60) + r("\nx", 1000)} {
		if !strings.HasPrefix(prose(text), "<pre>") || !strings.HasPrefix(quote(text), "```") {
			t.Errorf("%.20q was read as Markdown", text)
		}
	}
}

func TestResultsJoinTheirCalls(t *testing.T) {
	d := document(
		session.Message{Kind: session.Prompt, Text: "copied"},
		session.Message{Kind: session.Call, CallID: "a", Tool: "Bash", Input: `{"command":"make"}`},
		session.Message{Kind: session.Call, CallID: "b", Tool: "edit", Input: `{"filePath":"a.go","oldString":"one","newString":"two"}`},
		session.Message{Kind: session.Result, CallID: "b", Text: "edited", Action: agent.Applied("a.go", "@@ -7 +7 @@\n-one\n+two\n")},
		session.Message{Kind: session.Result, CallID: "a", Text: "\x1b[31mno rule\x1b[0m", Failed: true},
		session.Message{Kind: session.Result, CallID: "c", Text: "stray"},
	)
	d.Session.Inherited = 1
	inOrder(t, written(t, d, Markdown), inheritedNote, "copied", ownNote, "**Bash** (failed)", "\nmake\n", "\nno rule\n", "```diff", "@@ -7,1 +7,1 @@\n-one\n+two", "edited", "stray")
	inOrder(t, written(t, d, HTML), `<details class="failed">`, ">make<", `id="m5">no rule<`, "<del>-one\n</del><ins>+two</ins>", "edited", "stray")
}

func TestACallWithNoResultHoldsNothingBack(t *testing.T) {
	messages := []session.Message{{Kind: session.Call, CallID: "a"}}
	for i := range windowSteps {
		messages = append(messages, session.Message{Kind: session.Reply, Text: fmt.Sprint("reply ", i)})
	}
	d := document(append(messages, session.Message{Kind: session.Result, CallID: "a", Text: "late"})...)
	inOrder(t, written(t, d, Markdown), "**Tool**", "reply 0", "reply 99", "Result of an earlier call", "late")
}

func TestRedactionCoversEverything(t *testing.T) {
	d := saying("use ghp_\x1b[1m" + strings.Repeat("zq7x", 9))
	d.Session.FirstPrompt = "log in to postgres://app:zq7x…"
	for _, format := range formats {
		hidden := d.Redacted()
		if file := FileName(&hidden.Session, string(format)) + written(t, hidden, format); strings.Contains(file, "zq7x") {
			t.Errorf("the secret shows in %s", file)
		}
		inOrder(t, written(t, d, format), "zq7x")
	}
}

func TestAFailureLeavesNoEnding(t *testing.T) {
	d, broken := document(), errors.New("broken")
	d.Messages = func(yield func(session.Numbered, error) bool) {
		_ = yield(session.Numbered{Seq: 1, Message: session.Message{Kind: session.Reply, Text: strings.Repeat("a", 200_000)}}, nil) &&
			yield(session.Numbered{}, broken)
	}
	for _, format := range formats {
		var out bytes.Buffer
		if err := d.Write(&out, format); !errors.Is(err, broken) || out.Len() == 0 || json.Valid(out.Bytes()) || strings.Contains(out.String(), endNote) {
			t.Errorf("%s: got %v after %d bytes", format, err, out.Len())
		}
	}
}

func TestFileName(t *testing.T) {
	for title, want := range map[string]string{"": "session-5d0a1960.md", "../\"Fix\"\r\n VAT: 税率": "fix-vat-税率-5d0a1960.md"} {
		if got := FileName(&saying(title).Session, "md"); got != want {
			t.Errorf("%q is named %q, want %q", title, got, want)
		}
	}
}

func TestCodeInATableKeepsItsMarks(t *testing.T) {
	const row = "`List<T> \\| null` | `a<b`"
	if got := quote("a | b\n-|-\n" + row); !strings.Contains(got, "> "+row+"\n") {
		t.Errorf("got %q", got)
	}
}
