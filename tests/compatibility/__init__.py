"""What the first release stored, and proof that this one still writes and reads it."""
