"""Subject-to-camera distance from one facial photograph."""
