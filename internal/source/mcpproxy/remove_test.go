package mcpproxy

import (
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
)

// files counts the logs and markers in a data folder.
func files(t *testing.T, data string) int {
	t.Helper()
	logs, err := filepath.Glob(folderIn(data).log("*"))
	must(t, err)
	markers, _ := os.ReadDir(folderIn(data).running())
	return len(logs) + len(markers)
}

func TestRemoveBesideAWrapperThatWrites(t *testing.T) {
	k := newTalk(t)
	must(t, Remove(k.data, k.writer.id))
	k.say(hello("editor"), toolCall("1", `{}`))
	must(t, Remove(k.data, "", "another", "../"+k.writer.id))
	equal(t, "its log and marker", files(t, k.data), 2)
	var wrapper sync.WaitGroup
	wrapper.Go(func() {
		for range 100 {
			k.say(toolCall("1", `{}`), `<{"id":1,"result":{}}`)
		}
	})
	must(t, Remove(k.data, k.writer.id))
	wrapper.Wait()
	k.say(toolCall("2", `{}`))
	k.close(k.now)
	equal(t, "files left", files(t, k.data), 0)
}

func TestRemoveFindsALogByEachSessionThatItServed(t *testing.T) {
	for id, left := range map[string]int{"before": 0, "after": 0, "another": 1} {
		k := newTalk(t)
		k.say(hello("claude-code"))
		for _, k.held = range []string{"before", "after"} {
			k.say(toolCall("1", `{"joined_to":"another"}`))
		}
		must(t, Remove(k.data, id))
		equal(t, "files left without "+id, files(t, k.data), left)
	}
}

func TestAWrapperFollowsTheExclusionsWhileItRuns(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		data := t.TempDir()
		var excluded atomic.Bool
		tap := startTap(&Options{Data: func() string { return data }, Excluded: func(string) bool { return excluded.Load() }}, "shop")
		say := func(line string) {
			tap.scanner(true).scan([]byte(line + "\n"))
			synctest.Wait()
		}
		excluded.Store(true)
		say(hello("editor"))
		say(toolCall("1", `["hidden"]`))
		equal(t, "files", files(t, data), 0)
		excluded.Store(false)
		say(toolCall("2", `["open"]`))
		equal(t, "its log and marker", files(t, data), 2)
		excluded.Store(true)
		say(toolCall("3", `["hidden"]`))
		equal(t, "its log alone", files(t, data), 1)
		tap.close()
		equal(t, "recorded", story(readLog(t, data)), []string{`1 find ["open"]`})
	})
}
