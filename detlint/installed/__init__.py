"""Reading installed packages, without running them. docs/packages.md describes the method."""
