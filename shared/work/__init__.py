"""What travels between readers, solvers and writers."""
