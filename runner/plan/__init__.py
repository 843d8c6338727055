"""What an experiment is: its file, its arms, and the lock that freezes them."""
