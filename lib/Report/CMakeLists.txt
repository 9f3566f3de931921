# The page is compiled in, as one string.
file(READ Page.html page)
file(CONFIGURE OUTPUT Page.inc CONTENT "R\"page(@page@)page\"\n" @ONLY)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS Page.html)

ethosu_add_library(EthosUReport
  Estimates.cpp
  Hints.cpp
  Html.cpp
  Json.cpp
  Summary.cpp
  SupportedOperators.cpp
  Timeline.cpp
  VelaSummary.cpp
  LINK EthosUPipelines)
target_include_directories(EthosUReport SYSTEM PRIVATE ${CMAKE_CURRENT_BINARY_DIR})

# Apart, because it needs only compiled bytes, and no MLIR.
ethosu_add_library(EthosUInspection Inspection.cpp LINK EthosUCompiledModel)
