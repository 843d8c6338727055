"""Timings and simulations. `make bench` runs the timings; docs/performance.md gives their method."""
