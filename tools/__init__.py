"""Commands for maintainers and instructors. Run them from the repository's root."""
