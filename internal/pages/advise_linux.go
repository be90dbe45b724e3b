package pages

import (
	"os"
	"strings"
	"syscall"
)

const hugePage = 2 << 20

// refused follows the runtime's own switch for huge pages in the heap.
var refused = strings.Contains(os.Getenv("GODEBUG"), "disablethp=1")

// advise covers whole huge pages, so that neighbouring slices share them. It is only a hint: it changes
// no contents, and its failure does no harm.
func advise(start, size uintptr) {
	if !refused {
		first := start &^ (hugePage - 1)
		_, _, _ = syscall.Syscall(syscall.SYS_MADVISE, first, (start+size-first+hugePage-1)&^(hugePage-1), syscall.MADV_HUGEPAGE)
	}
}
