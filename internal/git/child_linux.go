package git

import "syscall"

// childAttributes end a git that hangs, as on a dead mount, when we are killed.
func childAttributes() *syscall.SysProcAttr { return &syscall.SysProcAttr{Pdeathsig: syscall.SIGTERM} }
