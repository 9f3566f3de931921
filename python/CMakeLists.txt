configure_file(ethosu-verify.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ethosu-verify @ONLY)

if(SKBUILD)
  set(ETHOSU_BUILD_DIR ${PROJECT_BINARY_DIR})
  add_subdirectory(wheel)
endif()
