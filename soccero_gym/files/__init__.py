"""Reading files as people write them, and writing ours so that a crash loses nothing."""
