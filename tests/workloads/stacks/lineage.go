// As lineage.c: each function has one caller, and is named by the way to it.
package main

import (
	"os"
	"strconv"
)

var sink int
var kept []byte

//go:noinline
func nest_large_leaf(room *[100]int) {
	sink += room[sink&63]
}

//go:noinline
func nest_large() {
	var room [100]int
	nest_large_leaf(&room)
}

//go:noinline
func nest_small_leaf() {
	sink++
}

//go:noinline
func nest_small() {
	nest_small_leaf()
}

//go:noinline
func nest() {
	for i := 0; i < 200; i++ {
		nest_large()
		nest_small()
	}
}

//go:noinline
func allocate() {
	kept = make([]byte, 100)
}

func main() {
	rounds, _ := strconv.Atoi(os.Args[1])
	for ; rounds > 0; rounds-- {
		nest()
		allocate()
	}
}
