"""Abstract values, the labels on them, and what a function does with them."""
