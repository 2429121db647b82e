"""The solver behind `graph_cut`."""
