"""The `tilesweep` command. Its modules import anything heavy only inside a command."""
