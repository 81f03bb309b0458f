"""Everything between files on disk and findings: scope, workers, the cache, and the facade."""
