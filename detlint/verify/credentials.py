"""Tells which environment variables look like credentials."""

import re
from collections.abc import Mapping
from typing import Final

_NAME: Final = re.compile(
    r"""
    SECRET | PASSWORD | PASSWD | PASSPHRASE | CREDENTIAL
    | (TOKEN | APIKEY | ACCESSKEY | PRIVATEKEY) (_|\d|$)
    | (^|_) (KEYS? | PASS | PAT | O?AUTH | AUTHORIZATION | BEARER | JWT | COOKIE | DSN) (_|\d|$)
    | _PWD$ | CONNECTION_STRING | WEBHOOK
    | ^(AWS_PROFILE | KUBECONFIG | NETRC | PGPASSFILE)$
    """,
    re.VERBOSE | re.IGNORECASE,
)
# git refuses to start when one of these numbered settings is missing.
_HARMLESS_NAME: Final = re.compile(r"GIT_CONFIG_KEY_\d+")
_VALUE: Final = re.compile(r"://[^/\s:@]*:[^/\s@]+@|-----BEGIN [A-Z ]*PRIVATE KEY")


def credential_names(environment: Mapping[str, str]) -> list[str]:
    return sorted(
        name
        for name, value in environment.items()
        if (_NAME.search(name) and not _HARMLESS_NAME.fullmatch(name)) or _VALUE.search(value)
    )
