"""Import tasks from other formats, and export them."""
