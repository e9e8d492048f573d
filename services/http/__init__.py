"""The HTTP API and its dashboard: a thin layer over the service's client."""
