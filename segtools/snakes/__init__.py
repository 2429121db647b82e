"""Statistical snakes: the contour that describes an image most briefly.

Read `snake` first, then `driver` and `stages`. `answers` has the test between the driver's steps,
and `shading` and `half_height` have the last two of those. The description length is in `criterion`
and its laws in `steps` and `parametric`. `starts` and `search` say where a contour begins,
`pointing` what a drawn start means, and `free` and `polygons` how each kind of contour moves.
"""
