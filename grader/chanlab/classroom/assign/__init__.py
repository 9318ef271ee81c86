"""Setting work: the assignment file, its late policy, and the handout."""
