package source

import (
	"errors"
	"io/fs"
	"os"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

// openForWriting reports whether a process is known to have the file open for writing. Linux then refuses a read
// lease. It tells only the file's owner, and only about its own processes.
func openForWriting(file *os.File) bool {
	_, err := unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_RDLCK)
	if err == nil {
		_, _ = unix.FcntlInt(file.Fd(), unix.F_SETLEASE, unix.F_UNLCK)
	}
	return errors.Is(err, unix.EAGAIN) && isLocal(file.Name())
}

// changeTime returns a file's ctime, or zero where that may be a mere copy of its modification time.
func changeTime(path string, info fs.FileInfo) time.Time {
	if stat, ok := info.Sys().(*syscall.Stat_t); ok && isLocal(path) {
		return time.Unix(stat.Ctim.Unix()).UTC()
	}
	return time.Time{}
}

// isLocal rules out network file systems, whose leases and times follow rules of their own.
func isLocal(path string) bool {
	var system unix.Statfs_t
	if unix.Statfs(path, &system) != nil {
		return false
	}
	switch uint32(system.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.TMPFS_MAGIC, unix.OVERLAYFS_SUPER_MAGIC:
		return true
	}
	return false
}
