add_subdirectory(Hardware)
add_subdirectory(Target/TFLite)
add_subdirectory(Dialect/EthosU)
add_subdirectory(Transforms)
