"""The floating dock."""
