"""Events are recorded with named values, for the structured log. Nothing hears them unless that is switched on."""

import logging

LOGGER = logging.getLogger("gleanery.events")
LOGGER.propagate = False


def record(event: str, **values: object) -> None:
    LOGGER.info(event, extra={"values": values})
