"""The random walker: seeds, weights, the textbook system, a fast solver, simulated walks."""
