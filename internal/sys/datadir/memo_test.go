package datadir

import "testing"

func TestAMemoHoldsOnlyForItsDatabase(t *testing.T) {
	dir := Dir(t.TempDir())
	if err := dir.Memo("devices", "ours").Save("phone"); err != nil {
		t.Fatal(err)
	}
	for database, want := range map[string]string{"ours": "phone", "another": ""} {
		var got string
		if err := dir.Memo("devices", database).Load(&got); err != nil || got != want {
			t.Errorf("for %s: got %q, %v; want %q", database, got, err, want)
		}
	}
}
