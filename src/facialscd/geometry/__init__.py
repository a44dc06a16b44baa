"""Cameras and perspective: pure mathematics."""
