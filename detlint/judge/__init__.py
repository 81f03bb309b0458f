"""How far to believe a route, whether it matters, where to place it, and what to advise."""
