find_package(GTest REQUIRED CONFIG)

