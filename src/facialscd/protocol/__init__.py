"""The 2022 paper's synthetic protocol: whole frames of built-in heads and of the user's scans."""
