"""Builds, changes and checks TFLite models."""
