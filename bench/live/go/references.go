// The labs' reference solutions, as far as ../references.c uses them, and the same load.
package main

import (
	"sync"
	"sync/atomic"
	"time"
)

type event struct{ topic, value, missed int32 }

type server struct {
	publish           chan event
	subscribe, cancel chan chan event
	quit              chan struct{}
}

func (s *server) loop() {
	var subscribers []chan event
	for {
		select {
		case e := <-s.publish:
			for _, c := range subscribers {
				c <- e
			}
		case c := <-s.subscribe:
			subscribers = append(subscribers, c)
		case <-s.cancel:
			panic("this load never cancels")
		case <-s.quit:
			for _, c := range subscribers {
				close(c)
			}
			return
		}
	}
}

// The queue keeps its memory, as the one in C does.
func queueEvents(in <-chan event, out chan<- event) {
	var queue []event
	for first := 0; in != nil || first < len(queue); {
		var offer chan<- event
		var next event
		if first < len(queue) {
			offer, next = out, queue[first]
		}
		select {
		case e, ok := <-in:
			if ok {
				queue = append(queue, e)
			} else {
				in = nil
			}
		case offer <- next:
			if first++; first == len(queue) {
				first, queue = 0, queue[:0]
			}
		}
	}
	close(out)
}

func pubsub(count int) {
	s := &server{make(chan event), make(chan chan event), make(chan chan event), make(chan struct{})}
	go s.loop()
	var total atomic.Int64
	var running sync.WaitGroup
	for range 4 {
		in, out := make(chan event), make(chan event)
		go queueEvents(in, out)
		running.Go(func() {
			sum := int64(0)
			for e := range out {
				sum += int64(e.value)
			}
			total.Add(sum)
		})
		s.subscribe <- in
	}
	for range count {
		s.publish <- event{value: 1}
	}
	close(s.quit)
	running.Wait()
	check(int(total.Load()), 4*count)
}

func schedule(servers <-chan int, tasks int, call func(server, task int) bool) {
	work, done, quit := make(chan int, tasks), make(chan struct{}), make(chan struct{})
	var running sync.WaitGroup
	serve := func(server int) {
		for task := range work {
			if call(server, task) {
				done <- struct{}{}
			} else {
				work <- task
			}
		}
		running.Done()
	}
	running.Go(func() {
		for {
			select {
			case server, open := <-servers:
				if !open {
					return
				}
				running.Add(1)
				go serve(server)
			case <-quit:
				return
			}
		}
	})
	for task := range tasks {
		work <- task
	}
	for range tasks {
		<-done
	}
	close(work)
	close(quit)
	running.Wait()
}

func scheduler(count int) {
	const tasks, serverCount = 64, 8
	for range count / tasks {
		servers := make(chan int, serverCount)
		for i := range serverCount {
			servers <- i
		}
		var attempts [tasks]int32
		schedule(servers, tasks, func(_, task int) bool {
			attempts[task]++
			return attempts[task] > 1 || task%8 != 0
		})
		check(int(attempts[0]+attempts[tasks-1]), 3)
	}
}

type message struct {
	tag    uint32
	length int32
	body   [56]byte
}

type mux struct {
	outbox  chan message
	down    chan struct{}
	mu      sync.Mutex
	pending map[uint32]chan message
}

func (m *mux) sendLoop(wire chan<- message) {
	for {
		select {
		case request := <-m.outbox:
			wire <- request
		case <-m.down:
			return
		}
	}
}

func (m *mux) receiveLoop(wire <-chan message) {
	for reply := range wire {
		m.mu.Lock()
		if answer := m.pending[reply.tag]; answer != nil {
			select {
			case answer <- reply:
			default:
			}
		}
		m.mu.Unlock()
	}
}

func (m *mux) exchange(request *message, answer chan message, limit time.Duration) (message, bool) {
	timer := time.NewTimer(limit)
	defer timer.Stop()
	for outbox := m.outbox; ; {
		select {
		case outbox <- *request:
			outbox = nil
		case reply := <-answer:
			return reply, true
		case <-timer.C:
			return message{}, false
		case <-m.down:
			return message{}, false
		}
	}
}

func (m *mux) call(request *message, limit time.Duration) (reply message, ok bool) {
	answer := make(chan message, 1)
	m.mu.Lock()
	_, duplicate := m.pending[request.tag]
	if !duplicate {
		m.pending[request.tag] = answer
	}
	m.mu.Unlock()
	if !duplicate {
		reply, ok = m.exchange(request, answer, limit)
		m.mu.Lock()
		delete(m.pending, request.tag)
		m.mu.Unlock()
	}
	return reply, ok
}

func multiplex(count int) {
	wire := make(chan message, 16)
	m := &mux{outbox: make(chan message), down: make(chan struct{})}
	m.pending = map[uint32]chan message{}
	go m.sendLoop(wire)
	go m.receiveLoop(wire)
	var callers atomic.Uint32
	check(inParallel(16, count, func(count int) (answered int) {
		request := message{tag: callers.Add(1)}
		for range count {
			if reply, ok := m.call(&request, time.Minute); ok && reply.tag == request.tag {
				answered++
			}
		}
		return answered
	}), count)
	close(m.down)
}
