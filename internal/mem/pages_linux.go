package mem

import "golang.org/x/sys/unix"

// supply fails on old kernels, and then the pages come one by one as they are used.
func supply(pages []byte) { _ = unix.Madvise(pages, unix.MADV_POPULATE_WRITE) }

func giveBack(pages []byte) { _ = unix.Madvise(pages, unix.MADV_DONTNEED) }

func preferHuge(pages []byte) { _ = unix.Madvise(pages, unix.MADV_HUGEPAGE) }
