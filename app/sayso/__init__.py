"""What a person touches: the command line, the tray, the dock and their settings."""
