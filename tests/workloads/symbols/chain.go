// Spends its time on line 9, three calls deep.
package main

type counter struct{ sum int }

//go:noinline
func (c *counter) leaf(n int) {
	// One line, so that skid doesn't matter.
	for i := 0; i < n; i++ { c.sum += i }
}

//go:noinline
func middle(c *counter) { c.leaf(100000000) }

func main() { middle(new(counter)) }
