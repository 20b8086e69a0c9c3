"""Running jobs, in threads or on a Ray cluster."""
