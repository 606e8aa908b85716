"""The benchmarks are seldom run, so a change elsewhere could break one unnoticed."""

import importlib
import pkgutil

import pytest

import benchmarks

NEEDING_PEERS = {"extraction", "scrapy_peer"}
NAMES = sorted({module.name for module in pkgutil.iter_modules(benchmarks.__path__)} - NEEDING_PEERS)


@pytest.mark.parametrize("name", NAMES)
def test_a_benchmark_loads_and_says_what_it_is(name):
    assert importlib.import_module(f"benchmarks.{name}").__doc__
