"""The tuned optimal search: A* in buckets, which goes on as IDA* from its fringe."""
