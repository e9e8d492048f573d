"""What every part of tilesweep agrees on. Imports neither `worker` nor `services`."""
