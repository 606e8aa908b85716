import json
from pathlib import Path
from xml.etree import ElementTree

import pytest
from click.testing import CliRunner

from gleanery.cli import gleanery

EXAMPLE = (Path(__file__).parents[2] / "examples/offload.toml").read_text()


@pytest.fixture
def offload(tmp_path):
    def run(text, *options, encoding="utf-8"):
        (path := tmp_path / "scenario.toml").write_text(text, encoding)
        return CliRunner().invoke(gleanery, ["offload", str(path), *map(str, options)])

    return run


def test_each_device_gets_a_plan_of_its_own(offload):
    kiosk, phone, laptop = json.loads(offload(EXAMPLE, "--json").stdout)
    assert kiosk["planned"] == kiosk["all_remote"]
    assert "transcribe" in phone["planned"]["remote"]
    assert "compress" not in phone["planned"]["remote"]
    assert laptop["planned"] == laptop["all_local"]


def test_a_station_that_is_not_shared_is_faster(offload):
    shared, whole = (
        json.loads(offload(EXAMPLE.replace("shared = true", f"shared = {value}"), "--json").stdout)[0]["planned"]
        for value in ("true", "false")
    )
    assert whole["seconds"] < shared["seconds"]


def test_components_may_come_in_any_order(offload):
    head, *components = EXAMPLE.partition("[[device]]")[0].split("[[component]]")
    backwards = "[[component]]".join([head, *reversed(components)]) + "".join(EXAMPLE.partition("[[device]]")[1:])
    assert offload(backwards, encoding="utf-8-sig").stdout == offload(EXAMPLE).stdout != ""


def test_the_table_and_the_plot_say_that_energy_is_modelled(offload, tmp_path):
    result = offload(EXAMPLE.replace("Phone on 4G", "<b> & 手机"), "--plot", tmp_path / "plot.svg")
    assert "modelled" in result.stdout
    assert result.stdout.count("misses the deadline") == 2
    texts = [text.text for text in ElementTree.parse(tmp_path / "plot.svg").iterfind(".//{*}text")]
    assert {"<b> & 手机", "Device energy, modelled", "all remote"} <= set(texts)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("{ listen = 1.5e6 }", "{ hear = 1.5e6 }", "'hear', which is no component"),
        ("{ listen = 1.5e6 }", "{ render = 1.5e6 }", "circle"),
        ('name = "facets"', 'name = "render"', "2 components are named 'render'"),
        ("up = 2e6", "up = 0", "device[1].up"),
        ("cycles = 40e6", "cycles = nan", "component[1].cycles"),
        ("round_trip = 0.06", "ping = 0.06", "unknown field `ping`"),
        ("[station]", "[station", "line 4"),
    ],
)
def test_a_wrong_scenario_is_explained(offload, old, new, message):
    result = offload(EXAMPLE.replace(old, new))
    assert result.exit_code == 2
    assert message in result.stderr
