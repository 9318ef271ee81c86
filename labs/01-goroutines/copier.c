// Step 2: a copier whose scanner runs ahead of its printer, but not too far.
#include "goroutines.h"
#include "todo.h"

// TODO: write a struct with what the scanner needs, and a function for its goroutine to run.

void copy_pages(int count, int limit) {
    // TODO
    todo("make a chan(Page), start a goroutine that scans, and print each page that it sends");
}
