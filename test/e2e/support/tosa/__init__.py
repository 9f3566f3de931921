"""Builds, runs and checks TOSA graphs."""
