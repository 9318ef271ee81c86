"""The types that every other package shares: results, verdicts and failure codes."""
