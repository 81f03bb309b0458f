"""Where objects live: variables, attributes and cells, and how a change reaches every alias."""
