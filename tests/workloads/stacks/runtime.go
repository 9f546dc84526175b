// Spends its time in C, the vDSO or the garbage collector. All run on another stack than their caller.
package main

// __attribute__((noinline)) void c_leaf(long n) { while (n--) __asm__ volatile(""); }
import "C"

import (
	"runtime"
	"time"
)

type tree struct{ left, right *tree }

func grow(depth int) *tree {
	if depth == 0 {
		return nil
	}
	return &tree{grow(depth - 1), grow(depth - 1)}
}

//go:noinline
func viaC() { C.c_leaf(200000000) }

func main() {
	viaC()
	for i := 0; i < 2000000; i++ {
		time.Now()
	}
	kept := grow(19)
	for i := 0; i < 20; i++ {
		grow(16)
	}
	runtime.KeepAlive(kept)
}
