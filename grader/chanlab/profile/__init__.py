"""Reading pprof profiles, and showing them as a table or a flame graph."""
