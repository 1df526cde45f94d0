"""Which IP addresses a user's link may make the server connect to."""

from collections.abc import Sequence
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network

from requests_hardened.ip_filter import EXTRA_BLOCKED_NET_RANGES

Networks = Sequence[IPv4Network | IPv6Network]


def may_connect(address: IPv4Address | IPv6Address, allowed: Networks = ()) -> bool:
    if isinstance(address, IPv6Address):
        address = address.ipv4_mapped or address
    return any(address in network for network in allowed) or _is_public(address)


def _is_public(address: IPv4Address | IPv6Address) -> bool:
    # Python counts all of these as global.
    special = (
        address.is_multicast
        or address.is_reserved
        or (isinstance(address, IPv6Address) and address.is_site_local)
        or any(address in network for network in EXTRA_BLOCKED_NET_RANGES)
    )
    return address.is_global and not special
