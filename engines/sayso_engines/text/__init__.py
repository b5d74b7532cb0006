"""Preparing text to be spoken."""
