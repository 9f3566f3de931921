"""The modules that `import ethosu` finds."""
