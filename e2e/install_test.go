//go:build e2e && linux

package e2e

import (
	"archive/zip"
	"io"
	"io/fs"
	"net/http"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"whowaits/e2e/harness"
)

// snapshot returns the one file of the release snapshot whose name ends so.
func snapshot(t *testing.T, ending string) string {
	t.Helper()
	found, err := fs.Glob(os.DirFS(root), "dist/whowaits_*_"+ending)
	check(t, err)
	if len(found) != 1 {
		missing(t, "dist/whowaits_*_"+ending, "run make snapshot")
	}
	return filepath.Join(root, found[0])
}

// versionOf reads the version in the name of a snapshot's file.
func versionOf(file string) string { return strings.Split(filepath.Base(file), "_")[1] }

func TestInstallFromTheArchive(t *testing.T) {
	t.Parallel()
	archive, w := snapshot(t, "linux_"+runtime.GOARCH+".tar.gz"), newWorld(t)
	w.mustRun("tar", "-xzf", archive, "--strip-components=1")
	mentions(t, w.mustRun("cat", "LICENSE", "THIRD-PARTY.txt", "completions/whowaits.bash"), "MIT License", "modernc.org/sqlite", "bash completion")
	w.doesTheMainJob(filepath.Join(w.project, "whowaits"), versionOf(archive))
}

func TestInstallFromTheDebianPackage(t *testing.T) {
	t.Parallel()
	deb, w := snapshot(t, "linux_"+runtime.GOARCH+".deb"), newWorld(t)
	w.mustRun(need(t, "dpkg-deb", "install dpkg"), "-x", deb, ".")
	mentions(t, w.mustRun("cat", "usr/share/doc/whowaits/copyright", "usr/share/bash-completion/completions/whowaits",
		"usr/share/zsh/vendor-completions/_whowaits", "usr/share/fish/vendor_completions.d/whowaits.fish"),
		"MIT License", "bash completion", "zsh completion", "fish completion")
	w.doesTheMainJob(filepath.Join(w.project, "usr/bin/whowaits"), versionOf(deb))
}

// This builds the last commit, so it shows a file that was never added.
func TestInstallFromSource(t *testing.T) {
	t.Parallel()
	git, w := need(t, "git", "install git"), newWorld(t)
	source := filepath.Join(w.dir, "source")
	w.mustRun(git, "clone", "--quiet", "--depth=1", "file://"+root, source)
	w.env = append(w.env, "TZ=UTC")
	version := strings.TrimSpace(w.mustRun(git, "-C", source, "log", "-1", "--abbrev=12", "--date=short-local", "--format=%h (%cd)"))

	// With -trimpath and our own environment, all but the link comes from the build cache.
	build := exec.CommandContext(t.Context(), "go", "install", "-trimpath", "-buildvcs=true", "./cmd/whowaits")
	build.Dir, build.Env = source, append(os.Environ(), "CGO_ENABLED=0", "GOBIN="+w.project)
	if out, err := build.CombinedOutput(); err != nil {
		t.Fatalf("go install: %v\n%s", err, out)
	}
	if tag := w.run(git, "-C", source, "describe", "--tags", "--exact-match", "--match=v*"); tag.code == 0 {
		version = strings.TrimSpace(tag.stdout[1:])
	}
	check(t, os.RemoveAll(source))
	w.doesTheMainJob(filepath.Join(w.project, "whowaits"), version)
}

func TestArchivesOfOtherSystems(t *testing.T) {
	t.Parallel()
	mentions(t, newWorld(t).mustRun("tar", "-tzf", snapshot(t, "darwin_arm64.tar.gz")), "/whowaits\n", "/LICENSE\n", "/whowaits.zsh\n")
	archive, err := zip.OpenReader(snapshot(t, "windows_amd64.zip"))
	check(t, err)
	defer archive.Close()
	var files []string
	for _, f := range archive.File {
		files = append(files, path.Base(f.Name))
	}
	mentions(t, dump(files), `"whowaits.exe"`, `"LICENSE"`)
}

// doesTheMainJob follows one wait with an installed program, which has no checkout to lean on.
func (w *world) doesTheMainJob(program, version string) {
	t := w.t
	t.Helper()
	mentions(t, w.mustRun(program, "--version"), "whowaits ", version+"\n")
	d := w.startProgram(program).indexed()

	const id = "5d0a1960-0000-4000-8000-000000000001"
	w.prompt(id, "Fix VAT rounding")
	w.wait(id, "", 0)
	d.awaitTimeline(id, "blocked permission")
	eventually(t, func() string {
		running := d.api().Sessions().Running
		return difference("whether the history has its title", true, len(running) == 1 && running[0].Title == "Fix VAT rounding")
	})
	mentions(t, w.mustRun(program), "NEEDS YOU", "Fix VAT rounding")
	mentions(t, w.mustRun(program, "timeline"), "blocked")
	mentions(t, w.mustRun(program, "history"), "Fix VAT rounding")

	for at, words := range map[string]string{"/": `src="/app.js"`, "/app.js": "/api/events", "/app.css": "color", "/icon.svg": "<svg"} {
		if !strings.Contains(download(t, d, at), words) {
			t.Errorf("%s does not have %q", at, words)
		}
	}
	mentions(t, download(t, d, "/metrics"), version+`",`, `whowaits_sessions{status="blocked"} 1`)
}

func download(t *testing.T, d daemon, path string) string {
	t.Helper()
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, d.URL+path, nil)
	check(t, err)
	request.Header.Set("Authorization", "Bearer "+harness.Token)
	response, err := http.DefaultClient.Do(request)
	check(t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	check(t, err)
	return string(content)
}
