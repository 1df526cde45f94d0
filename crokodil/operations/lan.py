"""Letting a classroom's phones reach this machine."""

import io
import re
from collections.abc import Iterator, Sequence
from ipaddress import IPv4Address

import ifaddr
import segno

# Containers, virtual machines and VPNs, by their names on Linux, macOS and Windows.
_VIRTUAL = re.compile(
    r"^(docker|br-|veth|virbr|lx[cd]|cni|podman|u?tun|tap|wg|zt|ppp|bridge)|vbox|vmnet|vmware|hyper-v"
    r"|virtualbox|vpn|tailscale|wireguard",
    re.IGNORECASE,
)
_WHITE_ON_BLACK, _PLAIN = "\033[97;40m", "\033[0m"

_WITHOUT_HTTPS = """\
This is plain HTTP, so passwords cross the network unencrypted. Use a network that you trust.
These need HTTPS: installing the site as an app, sharing to it from other apps, the copy button,
single sign-on and LTI."""
_NO_NETWORK = (
    "This machine has no network address, so no phone can reach it. Join the class's network, or start "
    "a hotspot, and then start the site again."
)
_UNREACHABLE = (
    "If phones cannot connect, look at this machine's firewall, and whether the Wi-Fi keeps devices apart."
)
_DEMO = "This is the demo: anybody on the network can sign in as its teacher. Do not use it for a real class."


def addresses() -> list[str]:
    """This machine's own, the likeliest first. They are read from its adapters, so nothing is sent."""
    found = [
        (IPv4Address(each.ip), bool(_VIRTUAL.search(adapter.nice_name)))
        for adapter in ifaddr.get_adapters()
        for each in adapter.ips
        if each.is_IPv4
    ]
    usable = [
        (ip, virtual)
        for ip, virtual in found
        if not (ip.is_loopback or ip.is_link_local or ip.is_unspecified)
    ]
    return [str(ip) for ip, _virtual in sorted(usable, key=lambda each: (each[1], not each[0].is_private))]


def invitation(urls: Sequence[str], *, demo: bool, terminal: bool) -> Iterator[str]:
    """What to tell the teacher. The first address is the one that is handed out."""
    if not urls:
        yield _NO_NETWORK
    else:
        yield f"Phones on this network can open {urls[0]}/"
        yield _qr_code(f"{urls[0]}/", terminal)
        yield _UNREACHABLE
    if others := urls[1:]:
        yield f"This machine is also {', '.join(others)}. To hand out one of those, set CROKODIL_URL to it."
    if urls and not urls[0].startswith("https:"):
        yield _WITHOUT_HTTPS
    if demo:
        yield _DEMO


def _qr_code(url: str, terminal: bool) -> str:
    """Its light squares are the ones drawn, so a terminal is told the colours."""
    drawn = io.StringIO()
    segno.make_qr(url).terminal(drawn, border=2, compact=True)
    lines = drawn.getvalue().splitlines()
    return "\n".join(f"{_WHITE_ON_BLACK}{line}{_PLAIN}" if terminal else line for line in lines)
