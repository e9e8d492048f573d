"""Proven solutions, stored under their Cantor rank."""
