"""Everyday scenarios, written without a look at the rules that they test."""

from . import modes, replies, sizes, starts, work

SCENARIOS = replies.SCENARIOS | sizes.SCENARIOS | work.SCENARIOS
SCENARIOS |= modes.SCENARIOS | starts.SCENARIOS
