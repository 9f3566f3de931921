# The reference is committed, so that it can be read without a build.
# `update-docs` writes it, and a test says when it is out of date.
set(pages)
function(ethosu_add_reference name source)
  set(LLVM_TARGET_DEFINITIONS ${PROJECT_SOURCE_DIR}/lib/${source})
  tablegen(MLIR ${name}.md ${ARGN})
  set(pages ${pages} ${CMAKE_CURRENT_BINARY_DIR}/${name}.md PARENT_SCOPE)
  add_test(NAME docs-${name} COMMAND diff -u
    ${CMAKE_CURRENT_SOURCE_DIR}/reference/${name}.md ${CMAKE_CURRENT_BINARY_DIR}/${name}.md)
endfunction()

ethosu_add_reference(tfl Dialect/TFL/TFLOps.td -gen-dialect-doc -dialect=tfl)
ethosu_add_reference(ethosu Dialect/EthosU/EthosUOps.td -gen-dialect-doc -dialect=ethosu)
ethosu_add_reference(npu ../docs/npu.td -gen-dialect-doc -dialect=npu)
ethosu_add_reference(u85 Backend/U85/Dialect/U85Ops.td -gen-dialect-doc -dialect=u85)
ethosu_add_reference(tfl-transforms Transforms/TFL/Passes.td -gen-pass-doc)
ethosu_add_reference(conversions Conversion/Passes.td -gen-pass-doc)
ethosu_add_reference(transforms Transforms/Passes.td -gen-pass-doc)
ethosu_add_reference(code-generation Backend/Common/Lowering/Passes.td -gen-pass-doc)

add_custom_target(ethosu-docs ALL DEPENDS ${pages})
add_custom_target(update-docs
  COMMAND ${CMAKE_COMMAND} -E copy ${pages} ${CMAKE_CURRENT_SOURCE_DIR}/reference)
add_dependencies(update-docs ethosu-docs)
