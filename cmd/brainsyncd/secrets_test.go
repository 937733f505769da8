package main

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

func TestPlantedSecretsReachNoFile(t *testing.T) {
	h, daemon := watchedHome(t)
	const core = "q7Rk2Lm9Xv4Tb8Nc3Wz6Hs1Jd5Fg0Yp2Ue4A"
	token, password := "ghp_"+core, "postgres://app:"+core+"@db.example.com/app"
	for day := range 7 {
		session, at := testenv.Session{Home: h.dir, Root: h.app, ID: fmt.Sprint("s", day)}, time.Now().AddDate(0, 0, -day).Add(-time.Hour)
		testenv.Append(t, session.Path(), session.Turn(0, at, "Deploy the report with "+token, "cat .env", "DATABASE_URL="+password)+
			session.Turn(1, at.Add(time.Minute), "Try the deploy again", "GITHUB_TOKEN="+token+" make deploy", "error: cannot reach "+password))
	}
	for range 15 {
		h.run("record", "api_call", "fetch tides with "+token, "--metadata", `{"url":"`+password+`"}`)
	}
	h.run("note", "decision", "Deploy with "+token, "--why", password)
	h.commit("feat: add tide tables for " + token)
	h.awaitText("tide tables", h.dailyNotes)
	h.awaitText("api-optimizer", func() string { return matching(h.app + "/.claude/skills/*/SKILL.md") })
	if stored := h.run("export"); !strings.Contains(stored, "make deploy") || strings.Contains(stored, core) {
		t.Errorf("the trace has\n%s", stored)
	}
	stop(daemon)
	h.check(os.RemoveAll(h.app + "/.git/logs"))
	for path, content := range h.files(h.dir) {
		if planted := strings.HasSuffix(path, ".jsonl") || strings.HasSuffix(path, "COMMIT_EDITMSG"); !planted && strings.Contains(content, core) {
			t.Errorf("%s holds the secret", path)
		}
	}
}
