"""Draw each device's time and energy, as planned and with everything on one side."""

from jinja2 import Environment, PackageLoader, StrictUndefined

from gleanery.offload.scenario import DevicePlan


def plot(plans: list[DevicePlan]) -> str:
    """Draw a bar chart as SVG."""
    templates = Environment(
        loader=PackageLoader(__package__, "."),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("plot.svg.jinja").render(plans=plans)
