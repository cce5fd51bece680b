from .base import Home
from .chat import TURNS, ChatHarness
from .pi import models


class OhMyPi(ChatHarness):
    name = "omp"
    package = "@oh-my-pi/pi-coding-agent"
    version = "18.2.3"
    # It needs a later Bun than conda-forge has.
    companions = ("bun@1.3.14",)
    arguments = ("--model", "mock/mock")
    # It runs every tool unasked.
    only = TURNS
    tells_session = False

    ready = r"mock.*proj-42"
    busy = "Working"

    exit_command = "/quit"

    def use_model(self, home: Home, url: str) -> dict[str, str]:
        home.write(".omp/agent/models.yml", models(url))
        # The setup is a wizard at the first start.
        return {"OMP_SKIP_SETUP": "1"}
