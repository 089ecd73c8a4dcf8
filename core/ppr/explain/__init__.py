"""What a fitted model has learned, as figures, and how far its predictions can be trusted."""
