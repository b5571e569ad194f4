package cli

import (
	"io/fs"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/pflag"
)

var repository = os.DirFS("../..")

// manualPages returns the text of each page, by its path in the repository.
func manualPages(t *testing.T) map[string]string {
	t.Helper()
	names, err := fs.Glob(repository, "docs/*.md")
	if err != nil {
		t.Fatal(err)
	}
	pages := map[string]string{}
	for _, name := range append(names, "README.md", "CHANGELOG.md") {
		text, err := fs.ReadFile(repository, name)
		if err != nil {
			t.Fatal(err)
		}
		pages[name] = strings.ReplaceAll(string(text), "\r\n", "\n")
	}
	return pages
}

var (
	codeBlock   = regexp.MustCompile("(?s)```.*?```")
	pageHeading = regexp.MustCompile(`(?m)^#+ (.*)`)
	pageLink    = regexp.MustCompile(`\]\(([^):]+)\)`) // with no scheme
	notInAnchor = regexp.MustCompile(`[^\pL\pN_ -]`)
	// A use of the program, at the start of a line or of a piece of code: its command, and the rest.
	shownCall = regexp.MustCompile("(?m)(?:^ *|^\\$ |`|\\$\\()whowaits ([a-z]+)([^`|#;)\n]*)")
	shownFlag = regexp.MustCompile(`[ \[]--([a-z][a-z-]*)`)
)

// anchorsOf returns the anchors that GitHub gives a page's headings.
func anchorsOf(page string) (anchors []string) {
	for _, heading := range pageHeading.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
		anchors = append(anchors, strings.ReplaceAll(notInAnchor.ReplaceAllString(strings.ToLower(heading[1]), ""), " ", "-"))
	}
	return anchors
}

func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	pages := manualPages(t)
	for name, page := range pages {
		if name != "README.md" && !strings.Contains(pages["README.md"], "]("+name) {
			t.Errorf("the README has no link to %s", name)
		}
		for _, link := range pageLink.FindAllStringSubmatch(codeBlock.ReplaceAllString(page, ""), -1) {
			file, anchor, _ := strings.Cut(link[1], "#")
			target := name
			if file != "" {
				target = path.Join(path.Dir(name), file)
			}
			if _, err := fs.Stat(repository, target); err != nil {
				t.Errorf("%s links to %s: %v", name, link[1], err)
			} else if anchor != "" && !slices.Contains(anchorsOf(pages[target]), anchor) {
				t.Errorf("%s links to %s, which is no heading", name, link[1])
			}
		}
	}
}

func TestTheManualsCommandsAndFlagsExist(t *testing.T) {
	for name, page := range manualPages(t) {
		// Outside a block, a line may begin with the program's name and be prose.
		code := strings.Join(codeBlock.FindAllString(page, -1), "\n")
		prose := strings.ReplaceAll(codeBlock.ReplaceAllString(page, ""), "\n", "\n>")
		for _, call := range shownCall.FindAllStringSubmatch(code+prose, -1) {
			own, _, _ := strings.Cut(call[2], " -- ")
			root := allCommands()
			root.InitDefaultHelpCmd()
			cmd, _, err := root.Find(strings.Fields(call[1] + own))
			if err != nil || cmd == root {
				t.Errorf("%s shows %q, which is no command", name, call[0])
				continue
			}
			for _, flag := range shownFlag.FindAllStringSubmatch(own, -1) {
				if cmd.Flag(flag[1]) == nil {
					t.Errorf("%s shows %q, which has no flag --%s", name, call[0], flag[1])
				}
			}
		}
	}
}

func TestTheManualNamesEveryCommandAndSetting(t *testing.T) {
	pages := manualPages(t)
	for _, cmd := range allCommands().Commands() {
		if !cmd.Hidden && !strings.Contains(pages["docs/settings.md"], "`"+cmd.Name()) {
			t.Errorf("docs/settings.md lacks the command %s", cmd.Name())
		}
	}
	serve, _, err := allCommands().Find([]string{"serve"})
	if err != nil {
		t.Fatal(err)
	}
	settings := pages["docs/settings.md"] + pages["docs/phone.md"] + pages["docs/starting.md"] + pages["docs/install.md"]
	serve.Flags().VisitAll(func(flag *pflag.Flag) {
		key := "`" + strings.ReplaceAll(flag.Name, "-", "_") + "`"
		if !flag.Hidden && !strings.Contains(settings, key) && !strings.Contains(settings, "--"+flag.Name) {
			t.Errorf("the manual lacks the setting %s", key)
		}
	})
}
