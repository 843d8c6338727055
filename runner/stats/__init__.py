"""Statistics. Pure functions of counts, with the task as the unit."""
