package web_test

import (
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
)

func TestAnotherUserIsRefusedEvenWithTheToken(t *testing.T) {
	if _, err := exec.LookPath("curl"); err != nil || os.Geteuid() != 0 {
		t.Skip("skipped: needs curl, and root to run it as another user")
	}
	s := newSite(t)
	for uid, want := range map[uint32]bool{0: true, 65534: false} {
		curl := exec.Command("curl", "--silent", "--noproxy", "*", s.url)
		curl.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: uid, Gid: uid}}
		page, _ := curl.Output()
		if curl.ProcessState == nil {
			t.Skip("skipped: curl does not start as another user")
		}
		if strings.Contains(string(page), "<title>") != want {
			t.Errorf("user %d got %q", uid, page)
		}
	}
}
