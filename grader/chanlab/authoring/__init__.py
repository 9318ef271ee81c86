"""Writing labs: starting one from a template, and proving that it tells right from wrong."""
