add_subdirectory(Hardware)
add_subdirectory(Target/TFLite)
