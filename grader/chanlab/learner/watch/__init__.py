"""`chanlab watch`: a session, the checks that it runs, and its screen."""
