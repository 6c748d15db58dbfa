"""Back ends. Each module imports its heavy library, so import one only when it is needed."""
