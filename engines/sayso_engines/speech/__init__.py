"""Text to sound: the queue, Piper and the player."""
