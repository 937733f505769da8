//go:build !linux

package git

import "syscall"

// childAttributes are none: launchd ends the process group of a job that has died.
func childAttributes() *syscall.SysProcAttr { return nil }
