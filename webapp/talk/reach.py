"""Whether a phone can open the address that the QR code holds."""

from ipaddress import ip_address
from urllib.parse import urlsplit


def problem(root: str, host: str, port: int) -> str:
    """What to do before the talk, if anything. The server listens on `host` and `port`."""
    link = urlsplit(root)
    example = f"http://192.168.1.20:{port}"
    listen = "start the server with “demn serve --host 0.0.0.0”"
    point = f"set DEMN_PUBLIC_URL to this computer's address on their network, such as {example}"
    if _is_local(link.hostname or "") or link.hostname in {"0.0.0.0", "::"}:
        steps = f"{point}, and {listen}" if _is_local(host) else f"{point}, and restart"
        return f"Phones cannot reach {link.netloc}: it means this computer alone. First {steps}."
    if _is_local(host) and link.netloc.endswith(f":{port}"):  # another port would be a proxy's
        return f"Phones cannot reach the server: it answers this computer alone. First {listen}."
    return ""


def _is_local(host: str) -> bool:
    try:
        return ip_address(host).is_loopback
    except ValueError:
        return host.rpartition(".")[2] == "localhost"
