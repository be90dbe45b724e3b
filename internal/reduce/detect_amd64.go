//go:build !purego

package reduce

import "golang.org/x/sys/cpu"

var vectorized = cpu.X86.HasAVX2
