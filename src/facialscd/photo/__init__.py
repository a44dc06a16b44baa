"""Decoding photographs, and the evidence for their focal length."""
