"""The checks for the lessons' exercises, one module for each lesson."""
