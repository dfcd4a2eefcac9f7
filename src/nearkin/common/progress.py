"""Progress of long loops, as log records that a job also shows on the terminal."""

import logging
import time
from collections.abc import Iterator, Sequence
from typing import TypeVar

Item = TypeVar("Item")

logger = logging.getLogger(__name__)
_QUIET_SECONDS = 10


def track(items: Sequence[Item], label: str) -> Iterator[Item]:
    """Yield the items, and say how far the loop is whenever it has been quiet for a while."""
    last_word = time.monotonic()
    for done, item in enumerate(items):
        if time.monotonic() - last_word > _QUIET_SECONDS:
            logger.info("%s: %d of %d", label, done, len(items))
            last_word = time.monotonic()
        yield item
