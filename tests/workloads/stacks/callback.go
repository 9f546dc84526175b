// Spends its time in Go code that C calls.
package main

// extern void called(void);
// static __attribute__((noinline)) void c_inner(void) { called(); __asm__ volatile(""); }
// static __attribute__((noinline)) void c_outer(void) { c_inner(); __asm__ volatile(""); }
import "C"

var sum int

//export called
func called() { spin() }

//go:noinline
func spin() {
	for i := 0; i < 100000000; i++ {
		sum += i
	}
}

func main() { C.c_outer() }
