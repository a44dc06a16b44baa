"""The normal law, on which every interval rests."""

Z_95 = 1.959964
"""Standard deviations on each side of the mean that hold 95%."""
