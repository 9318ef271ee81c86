"""Running a course: assignments, handouts and grades."""
