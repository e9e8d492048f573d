"""Make a training set: boards of graded difficulty, their distances and their best moves."""

import numpy as np

import tilesweep

boards = np.concatenate(
    [tilesweep.generate("4x4", walk=steps, count=200, seed=steps) for steps in (10, 20, 40, 80)]
)
results = tilesweep.solve_many(np.unique(boards, axis=0), best_moves=True)
results.write("labels.npz")
print(f"{len(results)} boards of {results.lengths.min()} to {results.lengths.max()} moves")
