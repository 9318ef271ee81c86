"""Class lists and gradebooks: grades.csv, Canvas, Moodle and JUnit."""
