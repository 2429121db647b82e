"""Which notebooks nbval runs: the students' copies, where this environment can."""

from tools.lessons import SOURCES, lacks_torch

# tests/test_lessons.py runs the solutions, together with the claims.
collect_ignore = ["notebooks/solutions", "notebooks/source"]
collect_ignore += [f"notebooks/{source.stem}.ipynb" for source in SOURCES if lacks_torch(source)]
