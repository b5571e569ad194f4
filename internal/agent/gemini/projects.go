package gemini

import (
	"crypto/sha256"
	"encoding/hex"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"whowaits/internal/agent"
)

// maxWalked is how many folders are tried in each excluded one, the shallowest first.
const maxWalked = 20_000

type pathHash = [sha256.Size]byte

// projects finds out where the sessions of a project folder ran, which no transcript says.
// Today's folders have that in a file. Older ones are only named by its SHA-256, so every
// path that we can learn of is tried against the name. A match is proof.
type projects struct {
	home     string // Gemini CLI's
	excluded []string

	mu       sync.Mutex
	paths    map[pathHash]string
	slugs    map[string]string // the directories in projects.json, by their folders' names
	listed   [3]time.Time      // when the sources of list had last changed
	walked   time.Time
	missed   map[pathHash]bool
	searched map[string]int64 // the sizes of the transcripts that mention no such path
}

func newProjects(home string, excluded []string) *projects {
	return &projects{home: home, excluded: excluded, paths: map[pathHash]string{}, missed: map[pathHash]bool{}, searched: map[string]int64{}}
}

// directoryOf returns where a transcript's session ran, or "". The file need not exist.
func (ps *projects) directoryOf(transcript string) string {
	project, _ := locate(transcript)
	if directory := markedRoot(project); directory != "" {
		return directory
	}
	ps.mu.Lock()
	defer ps.mu.Unlock()
	ps.listLocked()
	name, err := hex.DecodeString(filepath.Base(project))
	if err != nil || len(name) != sha256.Size {
		return ps.slugs[filepath.Base(project)]
	}
	hash := pathHash(name)
	if ps.paths[hash] == "" {
		ps.seekLocked(hash, project, transcript)
	}
	return ps.paths[hash]
}

func markedRoot(project string) string {
	const longestPath = 4096
	content, _ := agent.ReadFile(filepath.Join(project, ".project_root"), longestPath)
	return strings.TrimSpace(strings.TrimPrefix(string(content), "\uFEFF"))
}

// listLocked learns the paths that Gemini CLI's own files name, unless those are as they were.
func (ps *projects) listLocked() {
	registry, trusted, tmp := filepath.Join(ps.home, "projects.json"), filepath.Join(ps.home, "trustedFolders.json"), filepath.Join(ps.home, "tmp")
	changed := [...]time.Time{modified(registry), modified(trusted), modified(tmp)}
	if ps.slugs != nil && changed == ps.listed {
		return
	}
	ps.listed, ps.slugs = changed, map[string]string{}
	known := slices.Concat(ps.excludedRoots(), []string{ps.home})
	for path, slug := range readJSON(registry).Get("projects").ForEach {
		known, ps.slugs[slug.Str] = append(known, path.Str), path.Str
	}
	for path := range readJSON(trusted).ForEach {
		known = append(known, path.Str)
	}
	folders, _ := os.ReadDir(tmp)
	for _, folder := range folders {
		known = append(known, markedRoot(filepath.Join(tmp, folder.Name())))
	}
	for _, path := range known {
		for ; path != filepath.Dir(path); path = filepath.Dir(path) {
			ps.paths[sha256.Sum256([]byte(path))] = path
		}
	}
}

// excludedRoots returns the excluded folders as given, and as a process in them sees them.
func (ps *projects) excludedRoots() (roots []string) {
	for _, folder := range ps.excluded {
		roots = append(roots, folder)
		if target, err := filepath.EvalSymlinks(folder); err == nil && target != folder {
			roots = append(roots, target)
		}
	}
	return roots
}

// seekLocked tries what costs more: the paths in transcripts, and the folders below the excluded ones.
func (ps *projects) seekLocked(hash pathHash, project, transcript string) {
	transcripts := []string{transcript}
	if !ps.missed[hash] {
		others, _ := fs.Glob(os.DirFS(project), chatsFolder+"/*.json*")
		for _, other := range others {
			transcripts = append(transcripts, filepath.Join(project, other))
		}
	}
	left := int64(maxSearched)
	for _, file := range transcripts {
		info, err := os.Stat(file)
		if err != nil || ps.searched[file] == info.Size() || left <= 0 {
			continue
		}
		if path := mentionedIn(file, hash); path != "" {
			ps.paths[hash] = path
			return
		}
		ps.searched[file], left = info.Size(), left-min(info.Size(), maxSearchedOfOne)
	}
	// Only a project that is about as new as the last walk can be in a folder which that missed.
	const coarseClock = 2 * time.Second
	if !ps.missed[hash] && (ps.walked.IsZero() || ps.walked.Sub(modified(project)) < coarseClock) {
		ps.walked = time.Now()
		for _, root := range ps.excludedRoots() {
			ps.walkLocked(root)
		}
	}
	ps.missed[hash] = true
}

// walkLocked learns the folders below root.
func (ps *projects) walkLocked(root string) {
	queue := []string{root}
	for i := 0; i < len(queue) && len(queue) < maxWalked; i++ {
		entries, _ := os.ReadDir(queue[i])
		for _, entry := range entries {
			if entry.IsDir() && entry.Name() != ".git" && entry.Name() != "node_modules" {
				queue = append(queue, filepath.Join(queue[i], entry.Name()))
			}
		}
	}
	for _, path := range queue {
		ps.paths[sha256.Sum256([]byte(path))] = path
	}
}

func modified(path string) time.Time {
	info, err := os.Stat(path)
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func readJSON(path string) gjson.Result {
	content, _ := agent.ReadFile(path, agent.MaxStateFile)
	return gjson.ParseBytes(content)
}
