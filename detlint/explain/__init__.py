"""Routes from the trails that evaluations leave, and the words for their steps."""
