"""Real harnesses, a mock model and a scripted user."""
