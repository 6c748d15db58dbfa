"""What `evenmind init` writes: an example, a spec for a user's file, and CI workflows."""
