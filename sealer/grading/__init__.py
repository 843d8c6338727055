"""Run a task's tests on a submitted tree, and judge the result."""
