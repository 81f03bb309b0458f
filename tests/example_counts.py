"""How many examples a property gets: the same few in every run, or many new ones on request."""

import os

from hypothesis import HealthCheck, settings

_SEARCH = int(os.environ.get("DETLINT_SEARCH", "0"))


def examples(count):
    """With DETLINT_SEARCH=N, N times as many, drawn at random."""
    return settings(
        max_examples=count * (_SEARCH or 1),
        derandomize=not _SEARCH,
        database=None,
        deadline=None,
        suppress_health_check=[HealthCheck.too_slow, HealthCheck.large_base_example],
    )
