from ipaddress import ip_address, ip_network

import pytest

from crokodil.enrichment.addresses import may_connect


@pytest.mark.parametrize(
    "address", ["93.184.216.34", "172.32.0.1", "2606:2800:220:1::1", "::ffff:93.184.216.34"]
)
def test_public_addresses_may_be_reached(address):
    assert may_connect(ip_address(address))


@pytest.mark.parametrize(
    "address",
    [
        *("10.0.0.1", "172.16.0.1", "192.168.1.1", "127.0.0.1", "127.9.9.9", "169.254.1.1", "100.64.0.1"),
        *("0.0.0.0", "0.1.2.3", "224.0.0.1", "240.0.0.1", "255.255.255.255", "192.0.0.8", "198.18.0.1"),
        *("::", "::1", "fe80::1", "fe80::1%1", "fec0::1", "fd00::1", "ff02::1", "ff0e::1"),
        *("::ffff:10.0.0.1", "::ffff:100.64.0.1", "::10.0.0.1", "::ffff:0:10.0.0.1"),
        *("64:ff9b::10.0.0.1", "64:ff9b:1::1", "2002:a00:1::", "2001::a00:1"),
    ],
)
def test_other_addresses_may_not(address):
    assert not may_connect(ip_address(address))


@pytest.mark.parametrize(
    ("address", "may"),
    [("10.1.2.3", True), ("::ffff:10.1.2.3", True), ("fd00::1", True), ("10.2.0.1", False), ("::1", False)],
)
def test_an_allowed_range_opens_only_itself(address, may):
    assert may_connect(ip_address(address), [ip_network("10.1.0.0/16"), ip_network("fd00::/8")]) is may
