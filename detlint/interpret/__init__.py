"""Abstract interpretation of one function, given what is known of its arguments."""
