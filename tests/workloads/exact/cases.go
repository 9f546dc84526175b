// The Go cases. A page of the heap can't be evicted and keep its contents, so each case faults on
// an object that is large enough to have pages of its own, and whose zeroes don't matter.
package main

import (
	"fmt"
	"os"
	"runtime"
	"runtime/debug"
	"strings"
	"syscall"
	"unsafe"
)

const page = 4096

type Order struct {
	id, price int
	account   *Account
	onFill    func()
	rest      [page - 32]byte
}

type Account struct {
	uid, balance int
	name         string
	orders       []Order
	rest         [page - 56]byte
}

type Quote struct{ bid, ask int }

type Asset interface{ value() int }

type Bond struct {
	issuer, face int
	rest         [page - 16]byte
}

type Share struct {
	symbol, count int
	rest          [page - 16]byte
}

var sink any
var total int
var current *Order

func evict(address unsafe.Pointer) {
	if os.Getenv("EXACT_CONTROL") == "" {
		syscall.RawSyscall(syscall.SYS_MADVISE, uintptr(address)&^(page-1), page,
			syscall.MADV_DONTNEED)
	}
}

// An array this large is aligned to a page.
func warm[T any]() *T {
	object := &make([]T, 16)[8]
	sink = object
	bytes := unsafe.Slice((*byte)(unsafe.Pointer(object)), unsafe.Sizeof(*object))
	for i := range bytes {
		bytes[i] = 0
	}
	return object
}

func cold[T any]() *T {
	object := warm[T]()
	evict(unsafe.Pointer(object))
	return object
}

//go:noinline
func pair(a *Account, o *Order) (int, *Account, float64, []byte, *Order) { return 1, a, 2, nil, o }

//go:noinline
func swap(a *Account, o *Order) (*Order, *Account) { return o, a }

// Expect: struct main.Order.price
//
//go:noinline
func goLateArgument(a, b int, text string, x float64, c []int, o *Order) int { return o.price }

// Expect: struct main.Order.price
//
//go:noinline
func goLastResult(a *Account, o *Order) int {
	_, _, _, _, result := pair(a, o)
	return result.price
}

// Expect: struct main.Account.balance
//
//go:noinline
func goRegistersChangeInCall(o *Order, a *Account) int {
	_, second := swap(a, o)
	return second.balance
}

// Expect: struct main.Order.onFill
//
//go:noinline
func goFuncMember(o *Order) bool { return o.onFill == nil }

// Expect: struct main.Order.price
//
//go:noinline
func goSliceIndex(a *Account, i int) int { return a.orders[i].price }

// Expect: struct main.Order.price
//
//go:noinline
func goSliceConstantIndex(a *Account) int { return a.orders[2].price }

// Expect: struct main.Order.price
//
//go:noinline
func goSliceOfPointers(orders []*Order) (sum int) {
	for _, order := range orders {
		sum += order.price
	}
	return sum
}

// Expect: uint8, via struct main.Account.name
// Vague: uint8, via struct string.str
//
//go:noinline
func goStringByte(a *Account, i int) byte { return a.name[i] }

// Expect: struct main.Account.balance
//
//go:noinline
func goMapElement(accounts map[string]*Account) int { return accounts["one"].balance }

// Expect: struct main.Order.price
//
//go:noinline
func goMapRangeKey(accounts map[*Order]*Account) (sum int) {
	for order := range accounts {
		sum += order.price
	}
	return sum
}

// Expect: struct main.Account.balance
//
//go:noinline
func goMapRangeElement(accounts map[*Order]*Account) (sum int) {
	for _, account := range accounts {
		sum += account.balance
	}
	return sum
}

// Expect: struct main.Share.count
//
//go:noinline
func goAssertion(assets []Asset, i int) int { return assets[i].(*Share).count }

// Expect: struct main.Share.count
//
//go:noinline
func goTypeSwitch(asset any) int {
	switch it := asset.(type) {
	case *Bond:
		return it.face + 1
	case *Share:
		return it.count
	}
	return 0
}

// Expect: struct main.Share.count
//
//go:noinline
func goFailedAssertion(asset Asset) int {
	if bond, ok := asset.(*Bond); ok {
		return bond.face + 1
	}
	return asset.(*Share).count
}

// Expect: struct main.Bond.face
//
//go:noinline
func (b *Bond) goMethod() int { return b.face }

func (b *Bond) value() int  { return b.goMethod() }
func (s *Share) value() int { return s.count }

// Expect: struct main.Order.price
//
//go:noinline
func goAfterWriteBarrier(a *Account, other *Order, o *Order) int {
	other.account = a
	return o.price
}

// Expect: struct main.Order.price
//
//go:noinline
func goThroughGlobal() int { return current.price }

// Expect: struct main.Account.balance
//
//go:noinline
func goPointerChain(o *Order, other int) bool {
	if other > 0 {
		return o.account.balance == other
	}
	return false
}

// Trap: struct main.Quote.ask
//
//go:noinline
func goUnsafeCast(address unsafe.Pointer, asset Asset) int {
	if _, ok := asset.(*Bond); ok {
		return (*Quote)(address).ask
	}
	return 0
}

// Go says that the parameter is in `order` from the function's entry on.
//
// Trap: struct main.Quote.ask
//
//go:noinline
func goCastInOtherCase(kind int, address unsafe.Pointer) int {
	switch kind {
	case 0:
		order := (*Order)(address)
		total += order.id
		return order.price
	case 1:
		return (*Quote)(address).ask
	}
	return 0
}

// Expect: struct main.Order.price
//
//go:noinline
func goCastInThisCase(kind int, address unsafe.Pointer) int {
	switch kind {
	case 0:
		return (*Quote)(address).ask
	case 1:
		order := (*Order)(address)
		total += order.price
		return order.id
	}
	return 0
}

// The call makes the pointer live in a stack slot, which `order` is said to share.
//
// Trap: struct main.Quote.ask
//
//go:noinline
func goCastAssignedLater(kind int, address unsafe.Pointer) int {
	var order *Order
	kind += pause() & 0
	switch kind {
	case 0:
		order = (*Order)(address)
	default:
		return (*Quote)(address).ask
	}
	return pause() + order.price
}

// Leaves the caller with no type to tell.
//
//go:noinline
func untyped(order *Order) unsafe.Pointer { return unsafe.Pointer(order) }

//go:noinline
func pause() int { return total }

//go:noinline
func growStack(depth int) byte {
	var frame [page]byte
	for i := range frame {
		frame[i] = byte(depth)
	}
	if depth > 0 {
		return growStack(depth-1) + frame[depth]
	}
	return 0
}

func run() {
	account, order := warm[Account](), warm[Order]()
	total += goLateArgument(1, 2, "", 3, nil, cold[Order]())
	total += goLastResult(account, cold[Order]())
	total += goRegistersChangeInCall(order, cold[Account]())
	sink = goFuncMember(cold[Order]())
	account.orders = unsafe.Slice(cold[Order](), 1)
	total += goSliceIndex(account, 0)
	account.orders = unsafe.Slice((*Order)(unsafe.Add(unsafe.Pointer(cold[Order]()), -2*page)), 3)
	total += goSliceConstantIndex(account)
	total += goSliceOfPointers([]*Order{order, cold[Order]()})
	account.name = strings.Repeat("x", 16*page)
	evict(unsafe.Add(*(*unsafe.Pointer)(unsafe.Pointer(&account.name)), 8*page))
	total += int(goStringByte(account, 8*page))
	total += goMapElement(map[string]*Account{"one": cold[Account]()})
	total += goMapRangeKey(map[*Order]*Account{cold[Order](): account})
	total += goMapRangeElement(map[*Order]*Account{order: cold[Account]()})
	total += goAssertion([]Asset{cold[Share]()}, 0)
	total += goTypeSwitch(cold[Share]())
	total += goFailedAssertion(cold[Share]())
	total += Asset(cold[Bond]()).value()
	total += goAfterWriteBarrier(account, order, cold[Order]())
	current = cold[Order]()
	total += goThroughGlobal()
	order.account = cold[Account]()
	sink = goPointerChain(order, 1)
	total += goUnsafeCast(unsafe.Pointer(cold[Order]()), warm[Bond]())
	total += goCastInOtherCase(1, untyped(cold[Order]()))
	total += goCastInThisCase(1, unsafe.Pointer(cold[Order]()))
	total += goCastAssignedLater(1, untyped(cold[Order]()))
}

// Faults in the program's code and constants, as prepare_stage() does for the other languages.
func touchProgram() {
	program, _ := os.Executable()
	maps, _ := os.ReadFile("/proc/self/maps")
	for _, line := range strings.Split(string(maps), "\n") {
		var start, end uintptr
		if strings.HasSuffix(line, program) {
			fmt.Sscanf(line, "%x-%x", &start, &end)
		}
		for ; start < end; start += page {
			total += int(*(*byte)(unsafe.Pointer(start)))
		}
	}
}

func main() {
	runtime.LockOSThread()
	debug.SetGCPercent(-1)
	touchProgram()
	growStack(16)
	run()
}
