"""Runs .tflite models, original and compiled, one operator at a time."""
