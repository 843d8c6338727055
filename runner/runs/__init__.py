"""Make runs, and go back to them: evaluate, resume, regrade, verify, whatif."""
