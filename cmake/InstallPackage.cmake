# The headers, and the files that `find_package(EthosU)` reads.
include(CMakePackageConfigHelpers)

install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ TYPE INCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE TYPE DOC)

set(package_directory ${CMAKE_INSTALL_LIBDIR}/cmake/EthosU)
foreach(component C CXX)
  install(EXPORT EthosU${component}Targets NAMESPACE EthosU:: DESTINATION ${package_directory})
endforeach()

set(package ${PROJECT_BINARY_DIR}/package/EthosUConfig)
configure_package_config_file(${CMAKE_CURRENT_LIST_DIR}/EthosUConfig.cmake.in ${package}.cmake
  INSTALL_DESTINATION ${package_directory})
write_basic_package_version_file(${package}Version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${package}.cmake ${package}Version.cmake DESTINATION ${package_directory})
