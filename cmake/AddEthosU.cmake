# The public headers are in include/. All others lie beside their sources.
include_directories(${PROJECT_SOURCE_DIR}/include ${PROJECT_SOURCE_DIR}/lib)
# Generated code is not ours to warn about or to lint.
include_directories(SYSTEM ${PROJECT_BINARY_DIR}/lib)

# One code model for libraries and tools lets them share a precompiled header.
# Tables must match the reference kernels bit for bit, so no fused multiply-add.
add_compile_options(-fPIC -fno-semantic-interposition -fno-exceptions
  -ffunction-sections -fdata-sections -ffp-contract=off
  -Wall -Wextra -Wno-unused-parameter -Wno-missing-field-initializers
  "$<$<CXX_COMPILER_ID:Clang>:SHELL:-Xclang -fno-pch-timestamp>")
add_link_options(LINKER:--gc-sections,--as-needed)

if(ETHOSU_SANITIZE)
  # The shared runtime is one that Python and mlir-opt can load before our libraries.
  execute_process(COMMAND ${CMAKE_CXX_COMPILER} --print-runtime-dir
    OUTPUT_VARIABLE runtime_directory OUTPUT_STRIP_TRAILING_WHITESPACE)
  add_compile_options(-fsanitize=address,undefined -fno-sanitize-recover=all
    -fno-sanitize=vptr,function -fno-omit-frame-pointer)
  add_link_options(-fsanitize=address,undefined -shared-libsan LINKER:-rpath,${runtime_directory})
endif()

add_library(EthosUPrecompiled OBJECT ${CMAKE_CURRENT_LIST_DIR}/Precompiled.cpp)
target_precompile_headers(EthosUPrecompiled PRIVATE
  <mlir/Dialect/Func/IR/FuncOps.h>
  <mlir/Dialect/Quant/IR/Quant.h>
  <mlir/Dialect/Quant/IR/QuantTypes.h>
  <mlir/IR/BuiltinOps.h>
  <mlir/IR/DialectImplementation.h>
  <mlir/IR/DialectResourceBlobManager.h>
  <mlir/IR/Matchers.h>
  <mlir/IR/OpImplementation.h>
  <mlir/IR/PatternMatch.h>
  <mlir/Pass/PassManager.h>
  <mlir/Pass/Pass.h>
  <mlir/Transforms/GreedyPatternRewriteDriver.h>
  <llvm/ADT/TypeSwitch.h>
  <llvm/Support/FormatVariadic.h>)

# Everything that TableGen and flatc write, for the linters to wait on.
add_custom_target(ethosu-headers)

function(_ethosu_configure_target name)
  cmake_parse_arguments(ARG "MLIR" "" "DEPENDS;LINK" ${ARGN})
  target_sources(${name} PRIVATE ${ARG_UNPARSED_ARGUMENTS})
  # An outside project links LLVM in the way that its MLIR does.
  list(APPEND ARG_LINK LLVMSupport)
  list(TRANSFORM ARG_LINK REPLACE "^LLVM.+" "$<BUILD_INTERFACE:\\0>")
  target_link_libraries(${name} PUBLIC ${ARG_LINK} $<INSTALL_INTERFACE:EthosU::LLVM>)
  if(ARG_DEPENDS)
    add_dependencies(${name} ${ARG_DEPENDS})
    add_dependencies(ethosu-headers ${ARG_DEPENDS})
  endif()
  if(ARG_MLIR)
    target_precompile_headers(${name} REUSE_FROM EthosUPrecompiled)
  endif()
endfunction()

# Makes the text of `file` a string literal, which `#include "<file>.inc"` gives.
function(ethosu_embed_text file)
  file(READ ${file} text)
  file(CONFIGURE OUTPUT ${file}.inc CONTENT "R\"text(@text@)text\"\n" @ONLY)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${file})
endfunction()

# Installs EthosUName as EthosU::Name, in the package's component C or CXX.
function(ethosu_install name component)
  string(REGEX REPLACE "^EthosU" "" short_name ${name})
  set_target_properties(${name} PROPERTIES EXPORT_NAME ${short_name})
  install(TARGETS ${name} EXPORT EthosU${component}Targets
    LIBRARY DESTINATION ${CMAKE_INSTALL_LIBDIR} INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
endfunction()

# ethosu_add_library(name [MLIR] sources... [DEPENDS generators...] [LINK libraries...])
# MLIR selects the precompiled header. The libraries in lib/ are installed.
function(ethosu_add_library name)
  add_library(${name} STATIC)
  _ethosu_configure_target(${name} ${ARGN})
  set(public_directory ${PROJECT_SOURCE_DIR}/lib)
  cmake_path(IS_PREFIX public_directory ${CMAKE_CURRENT_SOURCE_DIR} is_public)
  if(is_public)
    ethosu_install(${name} CXX)
  endif()
endfunction()

# Takes the arguments of ethosu_add_library.
function(ethosu_add_tool name)
  add_executable(${name})
  _ethosu_configure_target(${name} ${ARGN})
  target_link_options(${name} PRIVATE -no-pie -static-libstdc++ -static-libgcc)
  ethosu_install(${name} C)
endfunction()

# Takes the arguments of ethosu_add_library.
function(ethosu_add_test_program name)
  add_executable(${name})
  _ethosu_configure_target(${name} ${ARGN})
  set_target_properties(${name} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
endfunction()

# Takes the arguments of ethosu_add_library.
function(ethosu_add_unittest name)
  ethosu_add_test_program(${name} ${ARGN})
  target_link_libraries(${name} PRIVATE GTest::gmock GTest::gtest_main)
  add_test(NAME ${name} COMMAND ${name} --gtest_brief=1)
endfunction()
