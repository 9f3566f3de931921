set(schema ${CMAKE_CURRENT_SOURCE_DIR}/Schema.fbs)
set(headers Schema_bfbs_generated.h Schema_generated.h)
add_custom_command(OUTPUT ${headers} Schema.bfbs
  COMMAND flatbuffers::flatc --cpp --scoped-enums --bfbs-gen-embed --binary --schema ${schema}
  DEPENDS ${schema})
add_custom_target(EthosUTFLiteSchemaGen DEPENDS ${headers})
