package main

import (
	"fmt"
	"maps"
	"net"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/brainsyncd/brainsyncd/internal/testenv"
)

// syncthingConfig turns off all that would reach beyond the one loopback peer.
const syncthingConfig = `<configuration version="36">
  <folder id="vault" path="%[1]s" type="sendreceive" rescanIntervalS="1" fsWatcherEnabled="false">
    <device id="%[2]s"/><device id="%[4]s"/>
    <minDiskFree unit="%%">0</minDiskFree><maxConflicts>10</maxConflicts>
  </folder>
  <device id="%[2]s"><address>tcp://%[3]s</address></device>
  <device id="%[4]s"><address>tcp://%[5]s</address></device>
  <gui enabled="false"/>
  <options>
    <listenAddress>tcp://%[3]s</listenAddress><reconnectionIntervalS>5</reconnectionIntervalS>
    <globalAnnounceEnabled>false</globalAnnounceEnabled><localAnnounceEnabled>false</localAnnounceEnabled>
    <relaysEnabled>false</relaysEnabled><natEnabled>false</natEnabled><stunKeepaliveStartS>0</stunKeepaliveStartS>
    <urAccepted>-1</urAccepted><crashReportingEnabled>false</crashReportingEnabled>
    <autoUpgradeIntervalH>0</autoUpgradeIntervalH><startBrowser>false</startBrowser>
    <minHomeDiskFree unit="%%">0</minHomeDiskFree><setLowPriority>false</setLowPriority>
  </options>
</configuration>`

// shareVault joins two homes' vaults, and returns how to signal both Syncthings.
func shareVault(homes [2]*home) (signal func(syscall.Signal)) {
	syncthing := func(h *home, args ...string) *exec.Cmd {
		cmd := exec.Command("syncthing", append(args, "--home", h.dir+"/syncthing")...)
		cmd.Env, cmd.SysProcAttr = h.env, &syscall.SysProcAttr{Setpgid: true} // it runs itself as a child
		return cmd
	}
	var ids, addresses [2]string
	for i, h := range homes {
		h.check(syncthing(h, "generate", "--no-default-folder", "--skip-port-probing").Run())
		id, err := syncthing(h, "serve", "--device-id").Output()
		h.check(err)
		free, err := net.Listen("tcp", "127.0.0.1:0")
		h.check(err)
		ids[i], addresses[i] = strings.TrimSpace(string(id)), free.Addr().String()
		h.check(free.Close())
	}
	var groups []int
	for i, h := range homes {
		testenv.Write(h, h.dir, map[string]string{
			"syncthing/config.xml": fmt.Sprintf(syncthingConfig, h.vault, ids[i], addresses[i], ids[1-i], addresses[1-i]),
		})
		cmd := syncthing(h, "serve", "--no-browser", "--no-restart", "--no-upgrade", "--logfile", h.dir+"/syncthing/log")
		h.check(cmd.Start())
		groups = append(groups, cmd.Process.Pid)
		h.Cleanup(func() {
			_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL)
			_ = cmd.Wait()
		})
		h.awaitText("Completed initial scan", func() string { return matching(h.dir + "/syncthing/log") })
	}
	return func(signal syscall.Signal) {
		for _, group := range groups {
			homes[0].check(syscall.Kill(-group, signal))
		}
	}
}

func TestTwoMachinesShareAVault(t *testing.T) {
	if _, err := exec.LookPath("syncthing"); err != nil {
		t.Skip("skipped: needs Syncthing")
	}
	t.Parallel()
	desk, laptop := newHome(t), newHome(t)
	desk.env = append(desk.env, "TZ="+zoneAt(14)) // so its clock times read as later than the laptop's
	desk.addApp()
	testenv.Git(t, laptop.dir, "clone", "-q", desk.app, "app")
	laptop.run("add")
	laptop.check(syscall.Unlink(laptop.vault + "/MEMORY.md"))
	homes := [2]*home{desk, laptop}
	signal := shareVault(homes)
	laptop.awaitText("Kept by hand", laptop.memory)
	desk.startDaemon()
	laptop.startDaemon()
	defer func() {
		for _, h := range homes {
			if t.Failed() {
				t.Logf("%s\n%q\n%s", h.vaultWrites(), h.vaultFiles(), matching(h.dir+"/syncthing/log"))
			}
		}
	}()
	work := func(h *home, minutesAgo time.Duration, feature string) {
		h.commitAt(time.Now().Add(-minutesAgo*time.Minute), "feat: add "+feature)
		h.awaitText(feature, func() string { return matching(h.app + "/CHANGELOG.md") })
	}
	expectBoth := func(feature string) {
		t.Helper()
		testenv.Eventually(t, "equal vaults with "+feature, func() bool {
			return strings.Contains(desk.dailyNotes(), feature) && strings.Contains(desk.memory(), feature) && maps.Equal(desk.vaultFiles(), laptop.vaultFiles())
		})
		for _, h := range homes {
			before := h.dailyNotes() + h.memory()
			h.run("sync")
			if after := h.dailyNotes() + h.memory(); after != before || strings.Count(after, "sync from app") != 1 || strings.Count(after, "**app**") != 1 {
				t.Fatalf("a further sync turned\n%s\ninto\n%s", before, after)
			}
		}
	}

	work(desk, 50, "tide tables")
	expectBoth("tide tables")
	work(laptop, 40, "tide charts")
	expectBoth("tide charts")
	work(desk, 45, "older work")
	expectBoth("tide charts")

	// Apart, both write. The older work is written last, so Syncthing prefers it.
	signal(syscall.SIGSTOP)
	work(laptop, 10, "tide alerts")
	laptop.awaitDispatch("tide alerts")
	work(desk, 20, "tide history")
	desk.awaitDispatch("tide history")
	desk.run("sync") // waits for the pass, and so for its lines in the log
	written := desk.vaultWrites()
	signal(syscall.SIGCONT)
	expectBoth("tide alerts")
	if now := desk.vaultWrites(); now != written {
		t.Errorf("the machine with the older work wrote again:\n%s", now)
	}

	desk.run("note", "fact", "Tides come twice a day")
	testenv.Write(t, laptop.dir, map[string]string{"desk.jsonl": desk.run("export")})
	laptop.run("import", laptop.dir+"/desk.jsonl")
	if projects, notes, commits := laptop.status().Projects, laptop.events("--kind", "note"), laptop.run("log", "--kind", "commit"); len(projects) != 1 ||
		len(notes) != 1 || strings.Count(commits, "Start") != 1 {
		t.Errorf("after the import there are %+v, with %+v and\n%s", projects, notes, commits)
	}
	desk.awaitHealth()
	laptop.awaitHealth()
}

// vaultWrites returns the lines of the daemon's log that tell of a write to the vault.
func (h *home) vaultWrites() (lines string) {
	for line := range strings.Lines(matching(h.data + "/daemon.log")) {
		if strings.Contains(line, "file="+h.vault) {
			lines += line
		}
	}
	return lines
}

func (h *home) vaultFiles() map[string]string {
	files := map[string]string{}
	for path, content := range h.files(h.vault) {
		if strings.HasSuffix(path, ".md") {
			files[strings.TrimPrefix(path, h.vault)] = content
		}
	}
	return files
}
