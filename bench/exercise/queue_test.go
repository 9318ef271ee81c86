package exercise

import (
	"testing"
	"testing/synctest"
)

// Sends `count` events, and receives them either meanwhile or afterwards.
func relay(t *testing.T, count int, meanwhile bool) {
	synctest.Test(t, func(t *testing.T) {
		in, out := make(chan Event), make(chan Event)
		go QueueEvents(in, out)
		go func() {
			for i := range count {
				in <- Event{Value: i}
			}
			close(in)
		}()
		if !meanwhile {
			synctest.Wait()
		}
		got := 0
		for e := range out {
			if e.Value != got {
				t.Fatalf("got %d, want %d", e.Value, got)
			}
			got++
		}
		if got != count {
			t.Fatalf("got %d events, want %d", got, count)
		}
	})
}

func TestRests(t *testing.T)     { relay(t, 0, false) }
func TestAbsorbs(t *testing.T)   { relay(t, 5, false) }
func TestInOrder(t *testing.T)   { relay(t, 6, true) }
func TestUnbounded(t *testing.T) { relay(t, 3000, false) }
