"""Python tools for models compiled for Arm's Ethos-U NPUs."""
