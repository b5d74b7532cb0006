"""Sound to text: finding speech, Whisper and transcripts."""
