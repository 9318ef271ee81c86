// The programs of ../basics.c and ../references.c, in Go.
package main

import (
	"fmt"
	"net"
	"os"
	"strconv"
	"sync"
	"sync/atomic"
	"time"
)

var workloads = map[string]func(int){
	"ping_pong":    pingPong,
	"buffered":     func(count int) { throughBuffer(1, count) },
	"many_to_many": func(count int) { throughBuffer(8, count) },
	"select":       selectOfFour,
	"spawn_join":   spawnJoin,
	"mutex":        mutex,
	"timers":       timers,
	"compute":      compute,
	"echo":         echo,
	"pubsub":       pubsub,
	"scheduler":    scheduler,
	"mux":          multiplex,
}

func main() {
	count := must(strconv.Atoi(os.Args[2]))
	start := time.Now()
	workloads[os.Args[1]](count)
	fmt.Println(time.Since(start).Nanoseconds())
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func check(actual, expected int) {
	if actual != expected {
		panic(fmt.Sprintf("the result is %d, and should be %d", actual, expected))
	}
}

// inParallel runs fn(count / copies) in that many goroutines, and adds up their results.
func inParallel(copies, count int, fn func(int) int) int {
	var total atomic.Int64
	var done sync.WaitGroup
	for range copies {
		done.Go(func() { total.Add(int64(fn(count / copies))) })
	}
	done.Wait()
	return int(total.Load())
}

func pingPong(count int) {
	a, b := make(chan int), make(chan int)
	go func() {
		for value := range a {
			b <- value + 1
		}
	}()
	value := 0
	for range count {
		a <- value
		value = <-b
	}
	check(value, count)
}

func throughBuffer(copies, count int) {
	c := make(chan int, 128)
	go inParallel(copies, count, func(count int) int {
		for range count {
			c <- 1
		}
		return 0
	})
	check(inParallel(copies, count, func(count int) (sum int) {
		for range count {
			sum += <-c
		}
		return sum
	}), count)
}

func selectOfFour(count int) {
	var c [4]chan int
	for i := range c {
		c[i] = make(chan int)
		go func(c chan int) {
			for {
				c <- 1
			}
		}(c[i])
	}
	sum := 0
	for range count {
		var value int
		select {
		case value = <-c[0]:
		case value = <-c[1]:
		case value = <-c[2]:
		case value = <-c[3]:
		}
		sum += value
	}
	check(sum, count)
}

func spawnJoin(count int) {
	var done sync.WaitGroup
	finish := done.Done
	for range count / 64 {
		for range 64 {
			done.Add(1)
			go finish()
		}
		done.Wait()
	}
}

func mutex(count int) {
	var mu sync.Mutex
	counter := 0
	inParallel(8, count, func(count int) int {
		for range count {
			mu.Lock()
			counter++
			mu.Unlock()
		}
		return 0
	})
	check(counter, count)
}

func timers(count int) {
	check(inParallel(8, count, func(count int) (stopped int) {
		for range count {
			t := time.NewTimer(time.Minute)
			t.Reset(2 * time.Minute)
			if t.Stop() {
				stopped++
			}
		}
		return stopped
	}), count)
}

func compute(count int) {
	check(inParallel(64, count, func(count int) int {
		x := uint64(1)
		for range count {
			x ^= x << 13
			x ^= x >> 7
			x ^= x << 17
		}
		return int(min(x, 1))
	}), 64)
}

func echo(count int) {
	const message, clients = 64, 16
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	go func() {
		for {
			go func(c net.Conn) {
				defer c.Close()
				buffer := make([]byte, 4096)
				for n, err := c.Read(buffer); err == nil; n, err = c.Read(buffer) {
					must(c.Write(buffer[:n]))
				}
			}(must(listener.Accept()))
		}
	}()
	check(inParallel(clients, count, func(count int) (received int) {
		c := must(net.Dial("tcp", listener.Addr().String()))
		defer c.Close()
		buffer := make([]byte, 4096)
		for i := 1; i <= count; i++ {
			must(c.Write(buffer[:message]))
			for received < i*message {
				received += must(c.Read(buffer))
			}
		}
		return received
	}), count*message)
}
