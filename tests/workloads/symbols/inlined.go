// Spends its time under two calls that are inlined.
package main

var sum int

//go:noinline
func leaf() {
	for i := 0; i < 100000000; i++ {
		sum += i
	}
}

func inner() { leaf() }

func outer() { inner() }

func main() { outer() }
