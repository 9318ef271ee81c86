"""The operating system: files, the cache, processes, and where the kit is installed."""
