// Step 3 of 09-pubsub as an exercise in Go, for ../loop.py to edit and test.
package exercise

type Event struct{ Topic, Value int }

func QueueEvents(in <-chan Event, out chan<- Event) {
	var queue []Event
	for in != nil || len(queue) > 0 {
		var offer chan<- Event
		var next Event
		if len(queue) > 0 {
			offer, next = out, queue[0]
		}
		select {
		case e, ok := <-in:
			if ok {
				queue = append(queue, e)
			} else {
				in = nil
			}
		case offer <- next:
			queue = queue[1:]
		}
	}
	close(out)
}
