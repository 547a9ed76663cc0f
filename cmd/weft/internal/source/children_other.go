//go:build !unix

package source

import "os/exec"

func stopWithChildren(*exec.Cmd) {}
