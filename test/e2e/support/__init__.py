"""What the tests share. It holds no tests, and imports none."""
