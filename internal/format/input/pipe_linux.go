package input

import (
	"io"
	"syscall"

	"golang.org/x/sys/unix"
)

// widenPipe lets the program at the other end work on while a chunk is processed. It does nothing to other files.
func widenPipe(r io.Reader) {
	const size = 1 << 20
	if file, ok := r.(syscall.Conn); ok {
		if raw, err := file.SyscallConn(); err == nil {
			_ = raw.Control(func(fd uintptr) { _, _ = unix.FcntlInt(fd, unix.F_SETPIPE_SZ, size) })
		}
	}
}
