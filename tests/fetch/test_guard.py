from ipaddress import ip_address

import pytest

from gleanery.errors import UsageError
from gleanery.fetch.address_guard import AddressGuard, PrivateAddress, is_public

NOT_PUBLIC = """127.0.0.2 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 100.64.0.1 0.0.0.0 224.0.0.1 255.255.255.255
:: ::1 fe80::1 fc00::1 fec0::1 ff02::1 ::ffff:10.0.0.1 64:ff9b::a00:1 2002:7f00:1:: ::10.0.0.1"""


def test_only_public_addresses_pass():
    assert [address for address in NOT_PUBLIC.split() if is_public(ip_address(address))] == []
    assert all(is_public(ip_address(address)) for address in ["93.184.215.14", "2606:2800::1", "64:ff9b::5db8:d70e"])


def test_an_allowed_range_opens_only_itself():
    guard = AddressGuard(["10.1.0.0/16"])
    guard.check("10.1.2.3")
    with pytest.raises(PrivateAddress, match="allow_private"):
        guard.check("10.2.0.1")


def test_a_host_is_trusted_with_its_port_only():
    guard = AddressGuard(["wiki.lan:8080"])
    assert guard.trusts("wiki.lan:8080")
    assert not guard.trusts("wiki.lan")


def test_a_wrong_range_names_the_setting():
    with pytest.raises(UsageError, match="allow_private"):
        AddressGuard(["10.0.0.0/99"])
