"""Ends real harnesses as a power cut would, to see whether `ray-wrap resume` brings them back."""

from copy import copy

from ..harnesses import Harness
from ..stage import Options, Stage
from .desk import Desk, NoIdError
from .ways import WAYS, ways_of

__all__ = ["NO_ID", "attempt", "ways_of"]

NO_ID = "it has no id, so its user has to choose"


def attempt(harness: Harness, way: str) -> str:
    """Returns what went wrong, if anything."""
    desk = Desk(Stage(copy(harness), Options()))
    try:
        WAYS[way](desk)
    except NoIdError:
        return NO_ID
    except (TimeoutError, OSError, LookupError) as error:
        return str(error)
    finally:
        for window in desk.windows:
            window.close()
        desk.stage.close()
    return ""
