# The compiled part of the wheel, taken from ETHOSU_BUILD_DIR. scripts/wheel.sh makes this the
# top-level project, to pack a finished build without compiling it again.
cmake_minimum_required(VERSION 3.25)
project(ethosu-wheel NONE)

# The tools are the wheel's scripts themselves, so that they start without Python.
set(tools ethosu-compile ethosu-opt ethosu-run ethosu-translate)
set(library libEthosUSimulatorC.so)

list(TRANSFORM tools PREPEND ${ETHOSU_BUILD_DIR}/bin/ OUTPUT_VARIABLE built_tools)
add_custom_target(ethosu-wheel-files
  COMMAND ${CMAKE_COMMAND} -E copy ${built_tools} ${ETHOSU_BUILD_DIR}/lib/${library} .
  COMMAND strip ${tools} ${library})
if(NOT PROJECT_IS_TOP_LEVEL)
  add_dependencies(ethosu-wheel-files ${tools} EthosUSimulatorC)
endif()

list(TRANSFORM tools PREPEND ${PROJECT_BINARY_DIR}/ OUTPUT_VARIABLE stripped_tools)
install(PROGRAMS ${stripped_tools} DESTINATION ${SKBUILD_SCRIPTS_DIR} COMPONENT Wheel)
install(FILES ${PROJECT_BINARY_DIR}/${library} DESTINATION ethosu_mlir COMPONENT Wheel)
