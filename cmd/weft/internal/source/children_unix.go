//go:build unix

package source

import (
	"os/exec"
	"syscall"
)

// stopWithChildren gives a command a process group of its own, so that its time limit ends all that it started.
func stopWithChildren(cmd *exec.Cmd) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	cmd.Cancel = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }
}
