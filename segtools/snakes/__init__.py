"""Statistical snakes: the best contour is the one that describes the image most briefly."""
