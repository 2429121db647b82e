"""Building a component tree, adding up along it, and choosing from it.

Images are flat, with a frame of level 0 around them, so that every pixel has all its neighbors.
`steps` leads from a pixel to these. Node 0 stands for the frame, and for pixels with no data.
Any other node has a lower number than its parent. An unsigned index skips the test for its sign.
"""

from numpy import ndarray, uintp

from segtools.fast.compiling import kernel


@kernel()
def grow_tree(
    levels: ndarray, order: ndarray, steps: tuple[int, ...], nodes: ndarray, parents: ndarray
) -> int:
    """Add the pixels in `order`, brightest first, by union-find. Return the number of nodes.

    Regions that meet at one level leave spare nodes, which have their parent's level.
    """
    roots, count, first_of_level, level = parents.copy(), 1, 1, 0
    for pixel in order:
        if levels[uintp(pixel)] != level:
            level, first_of_level = levels[uintp(pixel)], count
        # Most pixels touch one region, of their own level. A test without branches finds them.
        node, oldest = 0, count
        for step in steps:
            other = roots[uintp(roots[uintp(nodes[uintp(pixel + step)])])]
            node, oldest = max(node, other), min(oldest, other if other else count)
        if (oldest != node) | (node < first_of_level) | (roots[uintp(node)] != node):
            for step in steps:
                other = neighbor = uintp(nodes[uintp(pixel + step)])
                while roots[other] != other:
                    roots[other] = roots[uintp(roots[other])]
                    other = uintp(roots[other])
                roots[neighbor] = other
                node = max(node, roots[other])
            if node < first_of_level:
                node = roots[uintp(count)] = count
                count += 1
            for step in steps:
                other = uintp(roots[uintp(nodes[uintp(pixel + step)])])
                parents[other] = roots[other] = node if other else 0
            parents[uintp(node)] = 0
        nodes[uintp(pixel)] = node
    return count


@kernel()
def add_sides(
    levels: ndarray, steps: tuple[int, ...], nodes: ndarray, values: ndarray, sums: ndarray
) -> None:
    """What each node adds to the area, to the outline's length, and to the sum of `values` on it.

    The side between two pixels joins the outline with the brighter, and leaves with the darker.
    """
    for pixel in range(len(nodes)):
        node, own = uintp(nodes[pixel]), levels[pixel]
        if node:
            length, total = 0, 0.0
            for step in steps:
                other = levels[uintp(pixel + step)]
                sign = (other > 0) * ((own > other) - (own < other))
                length += sign
                total += sign * (values[pixel] + values[uintp(pixel + step)])
            sums[node, 0] += 1
            sums[node, 1] += length
            sums[node, 2] += total / 2


@kernel()
def add_to_ancestors(parents: ndarray, sums: ndarray) -> None:
    """From what each node adds, to the sums over its whole region."""
    for node in range(1, len(parents)):
        for column in range(sums.shape[1]):
            sums[parents[node], column] += sums[node, column]


@kernel()
def choose(parents: ndarray, gains: ndarray, within: ndarray, owners: ndarray) -> None:
    """Give each node the chosen node that holds it, for the largest total gain with no overlap."""
    for node in range(1, len(parents)):
        within[parents[node]] += max(gains[node], within[node])
    for node in range(len(parents) - 1, 0, -1):
        owners[node] = owners[parents[node]]
        if owners[node] == 0 and gains[node] > within[node]:
            owners[node] = node
