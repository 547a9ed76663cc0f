//go:build !unix

package project

import "os/exec"

func stopWithChildren(*exec.Cmd) {}
