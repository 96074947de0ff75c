"""Django's history of the tables."""
