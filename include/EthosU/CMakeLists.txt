add_subdirectory(Target/TFLite)
