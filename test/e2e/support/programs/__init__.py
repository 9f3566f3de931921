"""The long runs behind scripts/*.sh, of which the tests run a part."""
