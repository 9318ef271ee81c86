"""Reading a course: its labs, their steps and their lab.toml files."""
