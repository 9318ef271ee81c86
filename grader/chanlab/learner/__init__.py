"""Working through a course: making one, progress, hints and `watch`."""
