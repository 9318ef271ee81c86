"""chanlab: labs in C for Go's concurrency patterns, and the grader that checks them."""
