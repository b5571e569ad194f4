package doctor

import (
	"cmp"

	"whowaits/internal/sys/datadir"
)

// dataFolder has a check for each thing that is wrong with our own folder.
func dataFolder(dir datadir.Dir) Source {
	s := Source{Name: "data", Label: "Data folder", Found: true, Home: string(dir), Skipped: []Skip{}}
	if dir == "" {
		return s
	}
	if err := dir.Full(); err != nil {
		s.Checks = append(s.Checks, Check{Name: "Disk", State: Broken, Detail: err.Error(), Fix: "make room on it; the history then catches up by itself"})
	}
	if sign := dir.Damage(); sign != nil {
		s.Checks = append(s.Checks, Check{
			Name: "Database", State: Broken, Detail: "it is damaged, and not rebuilt yet: " + sign.Error(),
			Fix: `see that the disk has room for a second copy, and start "whowaits serve" again`,
		})
	}
	for _, aside := range dir.Asides(datadir.Damaged) {
		s.Checks = append(s.Checks, Check{
			Name: "Set aside", State: Attention, Detail: cmp.Or(aside.Summary, "damaged files"),
			Fix: "read " + aside.Report() + ", and move or delete its folder once you have no use for it",
		})
	}
	return s
}
