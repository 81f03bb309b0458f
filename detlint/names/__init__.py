"""What names mean: modules, globals, classes and their members, resolved as Python would."""
