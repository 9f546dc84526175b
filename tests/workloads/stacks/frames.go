// Each function runs once. The copy is long enough for the runtime's routine, where there is one.
package main

var from, to [40]int

//go:noinline
func leaf() { to = from }

//go:noinline
func middle() { leaf() }

// Its frame outgrows the top of the stack that is copied with frame pointers.
//
//go:noinline
func wide(i int) int {
	var room [500]int
	room[i] = i
	middle()
	return room[i/2]
}

func main() { wide(from[0]) }
