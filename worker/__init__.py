"""Turns a chunk into results. Imports `shared`, and never `services`."""
