# The target `ethosu-portable` links the wheel's programs again, against the old glibc and the
# static libstdc++ in ETHOSU_SYSROOT. Their objects are the very ones that the tests have run.
set(ETHOSU_SYSROOT "" CACHE PATH "A conda-forge prefix, as scripts/wheel.sh --manylinux makes")
add_library(EthosUOldGlibc OBJECT EXCLUDE_FROM_ALL ${PROJECT_SOURCE_DIR}/python/wheel/OldGlibc.cpp)
file(GLOB gcc_directory ${ETHOSU_SYSROOT}/lib/gcc/*-conda-linux-gnu/*)
file(GLOB sysroot ${ETHOSU_SYSROOT}/*-conda-linux-gnu/sysroot)
if(NOT ETHOSU_SYSROOT OR NOT sysroot)
  return()
endif()

add_custom_target(ethosu-portable)
foreach(original ethosu-compile ethosu-opt ethosu-run ethosu-translate EthosUSimulatorC)
  set(copy ${original}-portable)
  if(original STREQUAL EthosUSimulatorC)
    add_library(${copy} SHARED EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${original}>)
  else()
    add_executable(${copy} EXCLUDE_FROM_ALL $<TARGET_OBJECTS:${original}> $<TARGET_OBJECTS:EthosUOldGlibc>)
  endif()
  get_target_property(libraries ${original} LINK_LIBRARIES)
  get_target_property(options ${original} LINK_OPTIONS)
  target_link_libraries(${copy} PRIVATE ${libraries})
  # LLVM names shared libraries that need the new glibc, but no program keeps them.
  target_link_options(${copy} PRIVATE ${options} --sysroot=${sysroot}
    --gcc-install-dir=${gcc_directory} -static-libstdc++ -static-libgcc -pthread
    LINKER:--allow-shlib-undefined)
  set_target_properties(${copy} PROPERTIES OUTPUT_NAME ${original} SKIP_BUILD_RPATH ON
    LINKER_LANGUAGE CXX RUNTIME_OUTPUT_DIRECTORY portable/bin LIBRARY_OUTPUT_DIRECTORY portable/lib)
  add_dependencies(ethosu-portable ${copy})
endforeach()
