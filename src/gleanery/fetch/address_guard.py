"""Keep the crawler away from private addresses, so that a page cannot steer it into the operator's network."""

import socket
from collections.abc import Collection
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from aiohttp import AddrInfoType

from gleanery.errors import UsageError

_NAT64 = ip_network("64:ff9b::/96")


class PrivateAddress(Exception):
    """The guard refused an address. This is not an OSError, which the HTTP client would report as a passing fault."""


class AddressGuard:
    """Allows public addresses, and the private ones that the operator has named."""

    def __init__(self, allowed: Collection[str]) -> None:
        """`allowed` holds hosts, with any port, and address ranges."""
        self._hosts = {entry.lower().removeprefix("www.") for entry in allowed}
        try:
            self._ranges = [ip_network(entry, strict=False) for entry in allowed if "/" in entry]
        except ValueError as error:
            raise UsageError(f"network.allow_private: {error}. Write a host or a range like 10.0.0.0/8.") from error

    def trusts(self, host: str) -> bool:
        """Whether the operator named this host, so that it may have any address."""
        return host.removeprefix("www.") in self._hosts

    def check(self, address: str) -> None:
        parsed = ip_address(address)
        if not is_public(parsed) and not any(parsed in allowed for allowed in self._ranges):
            raise PrivateAddress(f"{address} is private; list it in network.allow_private to crawl it")

    def open_socket(self, destination: AddrInfoType) -> socket.socket:
        """Checking here sees the very address dialled, whatever the name resolved to a moment ago."""
        family, kind, protocol, _, address = destination
        self.check(address[0])
        return socket.socket(family, kind, protocol)


def is_public(address: IPv4Address | IPv6Address) -> bool:
    if isinstance(address, IPv6Address):
        translated = IPv4Address(int(address) & 0xFFFFFFFF) if address in _NAT64 else None
        if inner := address.ipv4_mapped or address.sixtofour or translated:
            return is_public(inner)
        if address.is_site_local or address.is_reserved:
            return False
    return address.is_global and not address.is_multicast
