package demo

import (
	"path"
	"slices"
	"strings"
	"testing"
)

func TestEveryEditFitsItsFile(t *testing.T) {
	tasks := slices.Clone(pastTasks)
	for _, role := range cast {
		tasks = append(tasks, role.task)
	}
	for _, task := range tasks {
		file := workingCopy{code: task.code()}
		for n := range 5 {
			before := file.text
			p := file.edit()
			var kept strings.Builder
			for _, line := range p.lines {
				if line[0] != '+' {
					kept.WriteString(line[1:] + "\n")
				}
			}
			from := strings.Join(strings.SplitAfter(before, "\n")[p.start-1:], "")
			if p.old == "" || !strings.HasPrefix(from, kept.String()) {
				t.Fatalf("edit %d of a %s file does not fit at line %d:\n%s", n, path.Ext(task.file), p.start, kept.String())
			}
		}
	}
}
