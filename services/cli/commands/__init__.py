"""The commands that `main.COMMANDS` lists."""
