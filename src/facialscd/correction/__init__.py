"""Re-project a face to another camera distance, by moving its pixels."""
