add_subdirectory(ethosu-run)
