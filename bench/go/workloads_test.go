// The programs of ../workloads.c, each run RUNS times under testing/synctest.
package bench

import (
	"os"
	"strconv"
	"sync"
	"testing"
	"testing/synctest"
)

func repeat(t *testing.T, want int, program func() int) {
	runs, _ := strconv.Atoi(os.Getenv("RUNS"))
	for range runs {
		synctest.Test(t, func(t *testing.T) {
			if got := program(); got != want {
				t.Fatalf("got %d, want %d", got, want)
			}
		})
	}
}

func Test_workers(t *testing.T) {
	repeat(t, 285, func() (sum int) {
		var jobs [4]chan int
		results := make(chan int)
		for i := range jobs {
			own := make(chan int)
			jobs[i] = own
			go func() {
				for job := range own {
					results <- job * job
				}
			}()
		}
		go func() {
			for job := range 10 {
				jobs[job%4] <- job
			}
			for _, c := range jobs {
				close(c)
			}
		}()
		for range 10 {
			sum += <-results
		}
		return sum
	})
}

func Test_server(t *testing.T) {
	type request struct {
		value int
		reply chan int
	}
	repeat(t, 8*10*9, func() (total int) {
		var mu sync.Mutex
		var clients sync.WaitGroup
		requests := make(chan request)
		go func() {
			for r := range requests {
				r.reply <- 2 * r.value
			}
		}()
		for range 8 {
			clients.Go(func() {
				reply := make(chan int, 1)
				for i := range 10 {
					requests <- request{i, reply}
					doubled := <-reply
					mu.Lock()
					total += doubled
					mu.Unlock()
				}
			})
		}
		clients.Wait()
		close(requests)
		return total
	})
}

func Test_pipeline(t *testing.T) {
	repeat(t, 9*250, func() (sum int) {
		source := make(chan int)
		go func() {
			for range 250 {
				source <- 0
			}
			close(source)
		}()
		c := source
		for range 9 {
			in, out := c, make(chan int)
			go func() {
				for value := range in {
					out <- value + 1
				}
				close(out)
			}()
			c = out
		}
		for value := range c {
			sum += value
		}
		return sum
	})
}
