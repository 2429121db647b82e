"""The iterative solver's passes over a graph. `coarsening.Graph` describes the arrays.

Each loop runs over all edges. A loop for each node would take twice as long, as the
processor cannot foresee where it ends.

Vectors are float64, since an island of strong edges may hang on edges 1e10 times weaker.
"""

import numpy as np
from numpy import ndarray

from segtools.fast.compiling import kernel


@kernel(fastmath={"contract"})
def sweep_forward(
    edges: tuple, inverse_degrees: ndarray, groups: ndarray, b: ndarray, x: ndarray, coarse: ndarray
) -> None:
    """A Gauss–Seidel sweep on L x = b from x = 0. Adds each group's b − L x to `coarse`."""
    later, earlier, weights = edges
    for i in range(len(x)):
        x[i] = b[i] * inverse_degrees[i]
    for edge in range(len(weights)):
        i, j = later[edge], earlier[edge]
        x[i] += weights[edge] * inverse_degrees[i] * x[j]
    for edge in range(len(weights)):  # each node took its later neighbors for 0
        coarse[groups[earlier[edge]]] += weights[edge] * x[later[edge]]


@kernel(fastmath={"contract"})
def sweep_back(
    edges: tuple, inverse_degrees: ndarray, groups: ndarray, x: ndarray, coarse: ndarray
) -> None:
    """Add each group's correction in `coarse` to x, and make a sweep from the last node back.

    A node's value from `sweep_forward` already holds b and its earlier neighbors' old values. What
    it lacks is those neighbors' corrections, and its later neighbors' new values.
    """
    later, earlier, weights = edges
    for edge in range(len(weights)):
        i, j = later[edge], earlier[edge]
        x[i] += weights[edge] * inverse_degrees[i] * coarse[groups[j]]
    for done in range(len(weights)):
        back = np.uint64(len(weights) - 1 - done)  # unsigned, it needs no test for a negative index
        i, j = later[back], earlier[back]
        x[j] += weights[back] * inverse_degrees[j] * x[i]


@kernel(fastmath={"contract"})
def multiply(edges: tuple, leaks: ndarray, p: ndarray, Lp: ndarray) -> float:
    """Fill `Lp`, and return pᵀ L p. Summed as w (p_i − p_j), no weak edge is lost in rounding."""
    (later, earlier, weights), energy = edges, 0.0
    for i in range(len(p)):
        Lp[i] = leaks[i] * p[i]
        energy += Lp[i] * p[i]
    for edge in range(len(weights)):
        i, j = later[edge], earlier[edge]
        drop = p[i] - p[j]
        Lp[i] += weights[edge] * drop
        Lp[j] -= weights[edge] * drop
        energy += weights[edge] * drop * drop
    return energy


@kernel(fastmath={"reassoc", "contract"})
def turn(z: ndarray, r: ndarray, p: ndarray, Lp: ndarray, energy: float) -> float:
    """Make the direction p into z, less its part along the old p, and return its slope p · r."""
    overlap = slope = 0.0
    for i in range(len(p)):
        overlap += z[i] * Lp[i]
    part = overlap / energy if energy > 0 else 0.0
    for i in range(len(p)):
        p[i] = z[i] - part * p[i]
        slope += p[i] * r[i]
    return slope


@kernel()
def move(length: float, p: ndarray, Lp: ndarray, x: ndarray, r: ndarray) -> None:
    """Move x along p, and keep its residual r up to date."""
    for i in range(len(p)):
        x[i] += length * p[i]
        r[i] -= length * Lp[i]
