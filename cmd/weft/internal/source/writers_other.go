//go:build !linux

package source

import "os"

func openForWriting(*os.File) bool { return false }
