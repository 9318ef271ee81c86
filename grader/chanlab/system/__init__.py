"""The operating system: files, the cache, processes, errors, and where the kit is installed."""
