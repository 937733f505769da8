package main

// syncNothing syncs projects in which nothing has happened since the last sync.
func syncNothing(b *bench) {
	status := []string{"--no-optional-locks", "status", "--porcelain"}
	measure := func(h *home, size string) {
		h.downAndUp(func(state string) {
			b.besideGit("sync, "+size+", "+state, h, []string{"sync"}, "2 git status", status, status)
		})
	}
	measure(b.inUse("sync"), "300 files")
	measure(b.withMillion(), "1M events")
	measure(b.inLargeRepo("sync-large"), "100k files")
}
