"""What the DVC stages and the Prefect flow share. Importing it switches off all telemetry."""

from facialscd.pipeline import telemetry

telemetry.switch_off()
