"""Linking coding agents: their config files, their hooks and the stdio bridge."""
