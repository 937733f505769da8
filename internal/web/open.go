package web

import (
	"errors"
	"os"
	"os/exec"
	"runtime"
	"slices"
	"strings"
	"syscall"
)

// Open shows an address in the first of the commands in $BROWSER that starts
// or, if that is unset, in the desktop's browser. In a command, %s stands for the address.
func Open(address string) error {
	commands := strings.Split(os.Getenv("BROWSER"), ":")
	if os.Getenv("BROWSER") == "" {
		switch {
		case runtime.GOOS == "darwin":
			commands = []string{"open"}
		case os.Getenv("DISPLAY")+os.Getenv("WAYLAND_DISPLAY") == "":
			return errors.New("there is no display, and $BROWSER is not set")
		default:
			commands = []string{"xdg-open"}
		}
	}
	err := errors.New("$BROWSER names no command")
	for _, command := range commands {
		words := strings.Fields(command)
		if _, missing := exec.LookPath(command); missing == nil {
			words = []string{command} // a path may hold spaces
		}
		if len(words) == 0 {
			continue
		}
		if !slices.ContainsFunc(words, func(word string) bool { return strings.Contains(word, "%s") }) {
			words = append(words, "%s")
		}
		for i := range words {
			words[i] = strings.ReplaceAll(words[i], "%s", address)
		}
		browser := exec.Command(words[0], words[1:]...)
		browser.SysProcAttr = &syscall.SysProcAttr{Setpgid: true} // Ctrl-C ends the dashboard, not the browser
		if err = browser.Start(); err == nil {
			go func() { _ = browser.Wait() }()
			return nil
		}
	}
	return err
}
