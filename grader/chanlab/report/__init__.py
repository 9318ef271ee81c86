"""Renderers: from a result to words. Nothing here runs a program."""
