"""The Qt side. It draws snapshots of the engines and keeps no playback state."""
