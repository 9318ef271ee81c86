"""Running a built program through its schedules, to a verdict and a replay token."""
