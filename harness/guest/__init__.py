"""The program that runs inside both sandboxes. It imports only the standard library and pytest."""
