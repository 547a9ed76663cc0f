//go:build !linux

package source

import (
	"io/fs"
	"os"
	"time"
)

func openForWriting(*os.File) bool { return false }

func changeTime(string, fs.FileInfo) time.Time { return time.Time{} }
