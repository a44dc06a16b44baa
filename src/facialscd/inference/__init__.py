"""From a photograph to distances: the detector, the model bundle and the estimator."""
