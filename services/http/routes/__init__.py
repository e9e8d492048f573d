"""The routes, by subject. Each module adds its own to a router."""
