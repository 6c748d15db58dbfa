"""Shows whether a language model reads mental-health text accurately, and equally well for everyone."""
