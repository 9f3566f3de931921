ethosu_embed_text(Page.html)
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

# Apart, because it needs only compiled bytes, and no MLIR.
ethosu_add_library(EthosUInspection Inspection.cpp LINK EthosUCompiledModel)
