"""Taking work in: downloads, archives, rosters, and whose each file is."""
