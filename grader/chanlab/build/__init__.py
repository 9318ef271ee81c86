"""From C source to a program: the toolchain, confinement, and the rules for solutions."""
