"""Voices and Whisper models: the catalog, downloads and the store."""
