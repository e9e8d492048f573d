"""A board written down: its tiles, its shape and its goal."""
