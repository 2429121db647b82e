"""Color segmentation by chromaticity."""
