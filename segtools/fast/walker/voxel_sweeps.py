"""The passes of `sweeps` for the finest graph, where they take half the time in this form.

Every voxel is a node, so its earlier neighbors are a `plane`, a `row` and 1 before it, and
`w[:, i]` holds the three weights to them. The first and last planes are padding, and have no edges.
"""

from numpy import ndarray, uint64

from segtools.fast.compiling import kernel

ONE = uint64(1)


@kernel(fastmath={"contract"})
def sweep_forward(
    edges: tuple, inverse_degrees: ndarray, groups: ndarray, b: ndarray, x: ndarray, coarse: ndarray
) -> None:
    (plane, row, w), last = edges, 0.0
    for i in range(plane, uint64(len(x))):
        total = b[i] + w[0, i] * x[i - plane] + w[1, i] * x[i - row]
        last = x[i] = total * inverse_degrees[i] + w[2, i] * inverse_degrees[i] * last
        j = i - plane  # its later neighbors are all done now
        r, c = j + row, j + ONE
        coarse[groups[j]] += w[0, i] * last + w[1, r] * x[r] + w[2, c] * x[c]


@kernel(fastmath={"contract"})
def sweep_back(
    edges: tuple, inverse_degrees: ndarray, groups: ndarray, x: ndarray, coarse: ndarray
) -> None:
    (plane, row, w), count, last = edges, uint64(len(x)), 0.0
    for done in range(plane, count - plane):
        i = count - ONE - done
        total = w[0, i] * coarse[groups[i - plane]] + w[0, i + plane] * x[i + plane]
        total += w[1, i] * coarse[groups[i - row]] + w[1, i + row] * x[i + row]
        total += w[2, i] * coarse[groups[i - ONE]]
        last = x[i] = x[i] + total * inverse_degrees[i] + w[2, i + ONE] * inverse_degrees[i] * last


@kernel(fastmath={"reassoc", "contract"})
def multiply(edges: tuple, leaks: ndarray, p: ndarray, Lp: ndarray) -> float:
    (plane, row, w), energy = edges, 0.0
    for i in range(plane, uint64(len(p)) - plane):
        own = p[i]
        Lp[i] = (
            leaks[i] * own
            + w[0, i] * (own - p[i - plane]) + w[0, i + plane] * (own - p[i + plane])
            + w[1, i] * (own - p[i - row]) + w[1, i + row] * (own - p[i + row])
            + w[2, i] * (own - p[i - ONE]) + w[2, i + ONE] * (own - p[i + ONE])
        )  # fmt: skip
        energy += own * Lp[i]
    return energy
