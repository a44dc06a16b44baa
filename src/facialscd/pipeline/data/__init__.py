"""Label tables, validation, splits and augmentation."""
