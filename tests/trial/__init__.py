"""The steps that the demo and the trial share, and the trial around them. See docs/trial.md."""
