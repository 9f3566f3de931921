add_subdirectory(ethosu-opt)
add_subdirectory(ethosu-run)
add_subdirectory(ethosu-translate)
add_subdirectory(ethosu-compile)
