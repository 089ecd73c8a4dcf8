"""The joint solver: all directions and ridge functions move together, under penalties chosen from the data."""
