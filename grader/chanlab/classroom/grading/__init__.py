"""Grading submissions: jobs, workers, stored results, marks and feedback."""
