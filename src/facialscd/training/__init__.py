"""Networks, losses, training, export and tracking."""
