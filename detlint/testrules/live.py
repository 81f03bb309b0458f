"""DET304: a test that reads the machine's credentials or calls a remote host."""

import ipaddress
import re
from typing import Final

from detlint.ir import nodes as n
from detlint.ir.nodes import Node
from detlint.ir.walk import walk
from detlint.testrules.script import Script, argument, last_name, text_of, texts_in
from detlint.testrules.surroundings import Surroundings

_CREDENTIAL: Final = re.compile(
    r"(^|_)(SECRET|PASSWORD|PASSWD|PASSPHRASE|CREDENTIALS?|(API|ACCESS|PRIVATE|AUTH)_?KEY)(_|$)"
    r"|(^|_)(TOKEN|PAT)$",
    re.IGNORECASE,
)
_CREDENTIAL_FILE: Final = re.compile(
    r"(^|/)(\.aws|\.ssh|\.netrc|\.pypirc|\.pgpass|\.kube|\.git-credentials|\.docker|gcloud)(/|$)"
)
_CREDENTIAL_STORES: Final = (
    "google.auth.default", "keyring.get_password", "keyring.get_credential", "netrc.netrc",
)  # fmt: skip
_READS_VARIABLE: Final = ("os.getenv", "os.environ.get")
_HOME: Final = ("expanduser", "home")

_VERBS: Final = "get|post|put|patch|delete|head|options|request|stream"
_REQUEST: Final = re.compile(
    rf"(requests|httpx|urllib3|aiohttp)(\.(Session|session|(Async)?Client|ClientSession|PoolManager))?"
    rf"\.({_VERBS})|urllib\.request\.(urlopen|urlretrieve)|websockets\.connect"
)
_CONNECTION: Final = re.compile(
    r"socket\.(create_connection|socket\.connect|gethostbyname|getaddrinfo)"
    r"|http\.client\.HTTPS?Connection|smtplib\.SMTP(_SSL)?|ftplib\.FTP(_TLS)?"
)
_URL: Final = re.compile(r"(?:https?|wss?|ftp)://(?:[^/@]*@)?(\[[^\]]*\]|[^/:?#\0]*)(?:[/:?#]|$)")
_LOCAL_DOMAINS: Final = (".localhost", ".local", ".test", ".invalid", ".example")
# Words in the names of the libraries, fixtures and patches that take the network's place.
_INTERCEPTORS: Final = frozenset(
    {
        "aioresponses", "betamax", "cassette", "httmock", "httpretty", "mock", "mocket", "mount",
        "pook", "responses", "respx", "vcr",
    }
)  # fmt: skip
_NETWORK: Final = frozenset(
    {"aiohttp", "client", "httpx", "requests", "send", "session", "socket", "urllib", "urlopen"}
)


def check(script: Script) -> None:
    surroundings = Surroundings(script)
    for node in script.nodes:
        if node[0] in (n.CALL, n.SUBSCRIPT) and (text := _complaint(script, surroundings, node)):
            script.frame.notices["DET304", script.frame.site(node), text] = None


def _complaint(script: Script, surroundings: Surroundings, node: Node) -> str | None:
    variable = _variable_read(script, node)
    if variable is not None:
        is_live = _CREDENTIAL.search(variable) and not _is_set(surroundings, variable)
        return "`{}` reads a credential from the environment" if is_live else None
    if node[0] != n.CALL:
        return None
    callee = _full_name(script, node[2])
    if _reads_store(script, callee, node):
        is_faked = _is_set(surroundings, "HOME") or surroundings.replaces(
            {*_HOME, *callee.split(".")} - {"builtins", ""}
        )
        return None if is_faked else "`{}` reads the machine's credentials"
    host = _host_called(script, callee, node)
    if host and _is_remote(host) and not _is_intercepted(surroundings):
        return f"`{{}}` calls the remote host {host}"
    return None


def _variable_read(script: Script, node: Node) -> str | None:
    if node[0] == n.SUBSCRIPT:
        name = node[3] if script.external(node[2]) == "os.environ" else None
    else:
        name = argument(node, 0, "key") if script.external(node[2]) in _READS_VARIABLE else None
    return name and text_of(script.meanings(name)[0])


def _is_set(surroundings: Surroundings, variable: str) -> bool:
    """The test gives the variable a value of its own, or takes it away."""
    for script in surroundings.scripts:
        for node in (*script.nodes, *walk(script.decorators)):
            written: tuple[Node, ...] = ()
            if node[0] in (n.ASSIGN, n.DELETE):
                written = tuple(target[3] for target in node[2] if target[0] == n.SUBSCRIPT)
            elif node[0] == n.CALL and _changes_environment(script, node):
                keywords = {keyword for keyword, _ in node[4]}
                if variable in keywords or "clear" in keywords or last_name(node[2]) == "clear":
                    return True
                written = (*node[3], *[value for _, value in node[4]])
            meanings = tuple(meaning for each in written for meaning in script.meanings(each))
            if variable in texts_in(meanings):
                return True
    return False


def _changes_environment(script: Script, call: Node) -> bool:
    name = last_name(call[2])
    if name in ("update", "pop", "clear"):
        return script.external(call[2]).startswith("os.environ.")
    if name in ("dict", "setitem", "delitem"):
        return any("environ" in (text_of(each) or last_name(each)) for each in call[3][:1])
    return "env" in name.lower() and script.external(call[2]) not in _READS_VARIABLE


def _full_name(script: Script, callee: Node) -> str:
    """Also of a method of an object made here: "requests.Session.get"."""
    if callee[0] == n.ATTRIBUTE and (made := script.resolve(callee[2]))[0] == n.CALL:
        # A client that is given a transport or an application does not use the network.
        if any(keyword in ("transport", "app", "mounts") for keyword, _ in made[4]):
            return ""
        return f"{script.external(made[2])}.{callee[3]}"
    return script.external(callee)


def _reads_store(script: Script, callee: str, call: Node) -> bool:
    if callee in _CREDENTIAL_STORES:
        return callee != "netrc.netrc" or not (call[3] or call[4])
    if callee == "builtins.open":
        path = argument(call, 0, "file")
    elif call[2][0] == n.ATTRIBUTE and call[2][3] in ("read_text", "read_bytes", "open"):
        path = call[2][2]
    else:
        return False
    written = script.resolve(path) if path else ()
    is_at_home = any(last_name(each) in _HOME for each in walk(written))
    return is_at_home and any(map(_CREDENTIAL_FILE.search, texts_in(written)))


def _host_called(script: Script, callee: str, call: Node) -> str | None:
    if _CONNECTION.fullmatch(callee):
        address = argument(call, 0, "host", "address")
        address = address and script.meanings(address)[0]
        if address and address[0] == n.TUPLE and address[2]:
            address = script.meanings(address[2][0])[0]
        return (text_of(address) or "").partition(":")[0]
    if not _REQUEST.fullmatch(callee):
        return None
    url = argument(call, int(callee.endswith((".request", ".stream"))), "url", "uri")
    found = _URL.match(_text_with_gaps(script, url)) if url else None
    return found and found[1].strip("[]")


def _text_with_gaps(script: Script, node: Node, depth: int = 0) -> str:
    """As much of a text as is written, with a NUL for each part that is not."""
    node = script.meanings(node)[0]
    parts: list[Node] = []
    if node[0] == n.FORMAT:
        parts = [each[2] if each[0] == n.FIELD else each for each in node[2]]
    elif node[0] == n.BINARY and all(symbol == "+" for symbol, _ in node[3]):
        parts = [node[2], *[operand for _, operand in node[3]]]
    elif node[0] == n.CALL and last_name(node[2]) == "Request":
        parts = list(node[3][:1])
    if parts and depth < 4:
        return "".join(_text_with_gaps(script, part, depth + 1) for part in parts)
    return text_of(node) or "\0"


def _is_remote(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_global
    except ValueError:
        is_name = re.fullmatch(r"[\w-]+(\.[\w-]+)+", host) is not None
        return is_name and not host.lower().endswith(_LOCAL_DOMAINS)


def _is_intercepted(surroundings: Surroundings) -> bool:
    return bool(surroundings.tools & _INTERCEPTORS) or surroundings.replaces_word(_NETWORK)
