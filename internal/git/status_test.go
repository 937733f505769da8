package git

import "testing"

func FuzzStatusEntry(f *testing.F) {
	f.Add("1 .M N... 100644 100644 100644 abc abc a file.go")
	f.Add("# branch.ab +1 -2")
	f.Add("1 M")
	f.Fuzz(func(t *testing.T, entry string) {
		var status Status
		if status.read(entry); len(status.Changes) > 1 {
			t.Errorf("got %v", status.Changes)
		}
	})
}
