add_subdirectory(Target/TFLite)
add_subdirectory(Dialect/EthosU)
add_subdirectory(Dialect/TFL)
add_subdirectory(Transforms)
