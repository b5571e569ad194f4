package config

import "testing"

func FuzzSettingsFile(f *testing.F) {
	f.Add("machine = 'a'\naddr = 'localhost:1'\nallowed_hosts = ['a', 'b']\nretention_days = 7\nexclude = ['~/x']\npublic_url = 'https://a.example'")
	f.Add("\uFEFF[agents]\nmine = 'run --acp'\n[[workspaces]]\npath = '~'\ntrusted = true")
	f.Add("workspaces = [1, [2], {a = 3}]\nagents = 1979-05-27")
	f.Fuzz(func(t *testing.T, file string) {
		s, _, err := resolve(t, file, nil)
		if err == nil && (s.Data == "" || s.TimelineDays < 1 || s.Retention.Period() < 0) {
			t.Errorf("accepted %+v", s)
		}
	})
}
