"""Grades the hand calculations of a machine-learning course."""
