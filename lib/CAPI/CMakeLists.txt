# Nothing from an archive is exported, so that the copy of LLVM inside cannot
# clash with one that the loading process has.
function(ethosu_add_c_library name)
  cmake_parse_arguments(ARG "" "" "LINK" ${ARGN})
  add_library(${name} SHARED ${ARG_UNPARSED_ARGUMENTS})
  target_link_libraries(${name} PRIVATE ${ARG_LINK})
  target_link_options(${name} PRIVATE LINKER:--exclude-libs,ALL,--no-undefined,-Bsymbolic)
  set_target_properties(${name} PROPERTIES VISIBILITY_INLINES_HIDDEN ON INSTALL_RPATH $ORIGIN)
  ethosu_install(${name} C)
endfunction()

ethosu_add_c_library(EthosUSimulatorC Model.cpp Simulator.cpp LINK EthosUCompiledModel)
ethosu_add_c_library(EthosUCompilerC Compiler.cpp LINK EthosUReport)
target_link_libraries(EthosUCompilerC PUBLIC EthosUSimulatorC)
