//go:build !linux

package project

import "os"

func openForWriting(*os.File) bool { return false }
