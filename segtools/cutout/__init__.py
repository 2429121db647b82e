"""Cutting out from strokes: color models and the random walker together."""
