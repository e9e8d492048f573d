"""`tilesweep`, but the board in POISON crashes any process that tries to solve it."""

import os
import resource

import numpy as np

from tilesweep.services.cli.main import main
from tilesweep.shared.work.chunks import BoardChunk
from tilesweep.worker.solver import ChunkSolver

if __name__ == "__main__":
    poison, solve = np.array(os.environ["POISON"].split(), np.uint8), ChunkSolver.solve

    def solve_or_crash(solver, chunk, options, stop):
        if isinstance(chunk, BoardChunk) and (chunk.boards == poison).all(axis=1).any():
            os.abort()
        return solve(solver, chunk, options, stop)

    ChunkSolver.solve = solve_or_crash
    resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
    main()
