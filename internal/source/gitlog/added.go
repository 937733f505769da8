package gitlog

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/git"
)

// FirstAdded says when each of files was first committed, following it back
// through the names that match the pathspecs of like. In a treeless clone it
// finds nothing.
func FirstAdded(ctx context.Context, root string, files []string, like ...string) map[string]time.Time {
	// A pattern makes git compare all the trees of every commit, and a folder
	// only those on its way. So folders pick the commits for the patterns.
	places := map[string]bool{}
	for _, file := range files {
		places[placeOf(file)] = true
	}
	for {
		asked := len(places)
		hashes, _ := git.Run(ctx, root, slices.Concat([]string{
			"log", "--format=%H", "--no-patch", "--root", "--no-follow", "--no-renames", "--diff-filter=A", "--",
		}, slices.Sorted(maps.Keys(places)))...)
		if len(hashes) == 0 {
			return nil
		}
		out, _ := git.RunWithInput(ctx, root, hashes, slices.Concat([]string{
			"log", "--no-walk=unsorted", "--stdin", "-z", "--reverse", "--relative", "--no-follow", "--format=%ct", "--name-status", "-M", "--diff-filter=AR", "--",
		}, like)...)
		added := map[string]time.Time{}
		var at time.Time
		for fields := git.Fields(out); len(fields) > 1; fields = fields[1:] {
			switch field := strings.TrimSpace(fields[0]); {
			case field == "A":
				added[fields[1]], fields = at, fields[1:]
			case strings.HasPrefix(field, "R") && len(fields) > 2:
				places[placeOf(fields[1])] = true
				added[fields[2]], fields = cmp.Or(added[fields[1]], at), fields[2:]
			default:
				seconds, _ := strconv.ParseInt(field, 10, 64) // git prints a broken date as nothing
				at = time.Unix(seconds, 0)
			}
		}
		if len(places) == asked {
			return added
		}
	}
}

// placeOf is the pathspec of a file's folder or, at the root, of the file.
func placeOf(file string) string {
	if folder := path.Dir(file); folder != "." {
		return ":(literal)" + folder
	}
	return ":(literal)" + file
}
