"""The loops behind segtools/regions.py."""
