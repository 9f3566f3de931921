"""Runs TOSA graphs on the TOSA reference model, from the tosa-tools package."""
