"""Find the Python code whose output changes from run to run."""
