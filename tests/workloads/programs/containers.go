// Four seconds of maps, slices, strings, interfaces and sorting over small structs.
package main

import (
	"fmt"
	"sort"
	"strconv"
	"time"
)

type Order struct {
	id      uint64
	price   float64
	account *Account
	note    [40]byte
}

type Account struct {
	name    string
	balance float64
	orders  []*Order
}

type Asset interface{ Value() float64 }

type Bond struct {
	issuer string
	face   float64
}

type Share struct {
	symbol string
	count  int
	price  float64
}

func (b *Bond) Value() float64  { return b.face }
func (s *Share) Value() float64 { return float64(s.count) * s.price }

var state uint64 = 88172645463325252

func random(limit uint64) uint64 {
	state ^= state << 13
	state ^= state >> 7
	state ^= state << 17
	return state % limit
}

func trade(names []string) (sum float64) {
	accounts := map[string]*Account{}
	book := map[uint64]Order{}
	var orders []*Order
	for i := 0; i < 300000; i++ {
		name := names[random(uint64(len(names)))]
		account := accounts[name]
		if account == nil {
			account = &Account{name: name}
			accounts[name] = account
		}
		order := &Order{id: random(1 << 19), price: float64(random(1000)), account: account}
		account.orders = append(account.orders, order)
		book[order.id] = *order
		orders = append(orders, order)
	}
	sort.Slice(orders, func(a, b int) bool { return orders[a].price < orders[b].price })
	for _, order := range orders {
		order.account.balance += book[order.id].price
	}
	for _, account := range accounts {
		for _, order := range account.orders {
			sum += order.price + float64(account.name[0])
		}
	}
	return sum
}

func appraise(names []string) (sum float64) {
	assets := make([]Asset, len(names))
	for i, name := range names {
		if random(2) == 0 {
			assets[i] = &Bond{name, 100}
		} else {
			assets[i] = &Share{name, i, 2}
		}
	}
	for i := 0; i < 1000000; i++ {
		asset := assets[random(uint64(len(assets)))]
		if share, ok := asset.(*Share); ok {
			share.count++
		}
		sum += asset.Value()
	}
	return sum
}

func main() {
	names := make([]string, 100000)
	for i := range names {
		names[i] = "account " + strconv.Itoa(i)
	}
	sum := 0.0
	for start := time.Now(); time.Since(start) < 4*time.Second; {
		sum += trade(names) + appraise(names)
	}
	fmt.Println(sum > 0)
}
