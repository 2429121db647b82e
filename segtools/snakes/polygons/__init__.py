"""Polygon snakes: contours made of straight segments, where each node must pay for itself.

Read `graph` first, which says how a contour is stored, then `tables`, `edits` and `descent`.
"""
