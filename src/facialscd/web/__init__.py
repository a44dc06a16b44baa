"""The examiner's page and the HTTP API, for this machine only."""
