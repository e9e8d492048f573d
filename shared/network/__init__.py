"""Reaching a Redis server: its address, and a connection whose faults are fit to show."""
