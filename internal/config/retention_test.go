package config

import (
	"os"
	"strings"
	"testing"
	"time"

	"whowaits/internal/agent/agenttest"
)

func TestRetentionPeriod(t *testing.T) {
	for file, days := range map[string]int{
		"": 0, "retention_days = 'Forever'": 0, "retention_days = 30": 30, "retention_days = '030'": 30,
	} {
		if s, _, err := resolve(t, file, nil); err != nil || s.Retention.Period() != time.Duration(days)*24*time.Hour {
			t.Errorf("%q: got %v, %v", file, s.Retention.Period(), err)
		}
	}
}

func TestRetentionRefusesWhatWouldLoseHistory(t *testing.T) {
	for file, want := range map[string]string{
		"retention_days = 0": "from 1 to 36500", "retention_days = 0.5": "from 1 to", "retention_days = -1": "from 1 to",
		"retention_days = '12h'": "from 1 to", "retention_days = 99999": "from 1 to",
		"exclude = ['/']": "whole home", "exclude = '~'": "whole home", "exclude = ['~/']": "whole home",
		"exclude = ['work']": "not a full path", "exclude = ['$HOME']": "whole home",
		"exclude = ['/src/*']": "no patterns", "exclude = '/a:/b'": "several folders", "exclude = ['/a,/b']": "several folders",
		`exclude = "/a\n/b"`: "on one line",
	} {
		if _, _, err := resolve(t, file, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", file, err, want)
		}
	}
}

func TestWhatAnExclusionCovers(t *testing.T) {
	disk := agenttest.NewHome(t)
	disk.Write("real/x", "")
	disk.Write("direct/x", "")
	agenttest.Must(t, os.Symlink(disk.Path("real"), disk.Path("named")))
	agenttest.Must(t, os.Symlink(disk.Path("direct"), disk.Path("alias")))
	s, _, err := resolve(t, "", map[string]string{"WHOWAITS_EXCLUDE": "/a/b/, ~/work," + disk.Path("named") + "," + disk.Path("direct")})
	agenttest.Must(t, err)
	for directory, want := range map[string]bool{
		"/a/b": true, "/a/b/": true, "/a/b/c/d": true, "/a/b/..c": true, s.Home + "/work/x": true,
		disk.Path("real/gone"): true, disk.Path("named"): true, disk.Path("alias/gone/too"): true,
		"/a": false, "/a/bc": false, "/a/b/../c": false, s.Home: false, "b": false, disk.Dir: false,
	} {
		if got := s.Retention.Covering(directory); (got != "") != want {
			t.Errorf("%s is covered by %q", directory, got)
		}
	}
}
