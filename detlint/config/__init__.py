"""Settings: finding, validating and editing them."""
