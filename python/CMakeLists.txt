foreach(module interpret verify)
  configure_file(command.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/ethosu-${module} @ONLY)
endforeach()

if(SKBUILD)
  set(ETHOSU_BUILD_DIR ${PROJECT_BINARY_DIR})
  add_subdirectory(wheel)
endif()
