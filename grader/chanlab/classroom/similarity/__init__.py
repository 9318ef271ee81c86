"""Finding files that are alike, for a person to look at. No score depends on it."""
