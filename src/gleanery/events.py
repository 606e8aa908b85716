"""Things that happened, with named values, for a structured log. Nothing hears them unless one is switched on."""

import logging

LOGGER = logging.getLogger("gleanery.events")
LOGGER.propagate = False


def record(event: str, **values: object) -> None:
    LOGGER.info(event, extra={"values": values})
