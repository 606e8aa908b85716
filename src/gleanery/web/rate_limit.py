"""The rate limit says how long a visitor must wait before the next request."""

from collections import OrderedDict
from ipaddress import IPv6Address, IPv6Network, ip_address

_MINUTE = 60.0


class RateLimiter:
    """A rate limiter keeps a token bucket for each visitor, which holds a minute's allowance.

    Past `capacity`, the visitors seen longest ago are forgotten.
    """

    def __init__(self, capacity: int = 50_000) -> None:
        self._capacity = capacity
        self._buckets: OrderedDict[str, tuple[float, float]] = OrderedDict()

    def wait(self, address: str, per_minute: int, now: float) -> float:
        """Count a request and return 0, or refuse it and return the seconds until one would pass."""
        visitor, rate = visitor_at(address), per_minute / _MINUTE
        tokens, seen_at = self._buckets.pop(visitor, (per_minute, now))
        tokens = min(tokens + (now - seen_at) * rate, per_minute)
        self._buckets[visitor] = (tokens - 1 if tokens >= 1 else tokens, now)
        if len(self._buckets) > self._capacity:
            self._buckets.popitem(last=False)
        return max(1 - tokens, 0) / rate


def visitor_at(address: str) -> str:
    """One IPv6 customer holds a whole /64, and could otherwise take a new address for each request."""
    try:
        parsed = ip_address(address)
    except ValueError:  # a proxy may report any name
        return address
    if isinstance(parsed, IPv6Address):
        return str(parsed.ipv4_mapped or IPv6Network((int(parsed), 64), strict=False))
    return address
