"""What builtins and libraries do to abstract values. It calls back only through the frame."""
