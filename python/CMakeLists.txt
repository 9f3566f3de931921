configure_file(ethosu-verify.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ethosu-verify @ONLY)
