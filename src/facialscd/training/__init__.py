"""Networks, losses, training, export and tracking."""

import facialscd.pipeline  # noqa: F401  # Switches telemetry off before any library is imported.
