"""`verify --blame`: pins every source of variation, then flips lines until the output changes."""
