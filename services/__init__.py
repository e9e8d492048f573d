"""What faces the user: files, the Python API, the command line and HTTP."""
