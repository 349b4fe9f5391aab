"""What the user lays down: caps, targets, directions, thresholds and rules to start from."""
