"""An incremental solver for functions that ask one another. It knows nothing of taint."""
