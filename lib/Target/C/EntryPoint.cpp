//===- EntryPoint.cpp - C that runs a model without an interpreter --------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/FeatureMap.h"
#include "Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::csources;
using namespace ethosu::tflite;

int64_t Writer::getArenaRegionBytes() const {
  if (state)
    return *state->offset;
  return alignTo(separate.empty() ? model.getPlannedBytes()
                                  : getRegion(hw::arenaRegion).numBytes,
                 alignment);
}

std::string Writer::locateLasting(int64_t offset) const {
  return state ? formatv("(state + {0})", offset - *state->offset).str()
               : formatv("(arena + {0})", offset).str();
}

std::string Writer::locateInModel(ArrayRef<uint8_t> data) const {
  return formatv("&{0}_model[{1}]", prefix, data.data() - file.bytes_begin());
}

std::string Writer::getResetSignature() const {
  return formatv("void {0}_reset(uint8_t *{1})", prefix,
                 state ? "state" : "arena");
}

/// They follow the memory mode and the flags, so that a new plan keeps them.
SmallVector<StringRef> Writer::getBuffers() const {
  SmallVector<StringRef> names = {"arena"};
  if (system.mode.hasFastRegion())
    names.push_back("fast");
  if (state)
    names.push_back("state");
  if (!separate.empty())
    names.append({"inputs", "outputs"});
  return names;
}

std::string Writer::getEntrySignature() const {
  std::string signature =
      formatv("int {0}_{1}(struct ethosu_driver *driver", prefix,
              model.hasStrips() ? "step" : "invoke");
  for (StringRef buffer : getBuffers())
    signature += formatv(",{0} uint8_t *{1}",
                         buffer == "inputs" ? "\n    const" : "", buffer);
  return signature + (model.hasStrips() ? ", int step)" : ")");
}

std::vector<std::pair<std::string, const CompiledTensor *>>
Writer::getBandTables() const {
  std::vector<std::pair<std::string, const CompiledTensor *>> tables;
  for (bool isInput : {true, false})
    for (auto [position, index] :
         enumerate(isInput ? graph.inputs : graph.outputs))
      if (graph.tensors[index].strips)
        tables.emplace_back(formatv("{0}_{1}{2}_band[{3}_NUM_STEPS]", prefix,
                                    isInput ? "input" : "output", position,
                                    StringRef(prefix).upper()),
                            &graph.tensors[index]);
  return tables;
}

//===----------------------------------------------------------------------===//
// The header
//===----------------------------------------------------------------------===//

void Writer::writeLastingSizes() {
  bool hasState = any_of(graph.tensors, [](const CompiledTensor &tensor) {
    return tensor.resetByte && tensor.numBytes > 0;
  });
  if (!state && (hasState || model.residentBytes)) {
    header
        << R"(/* Part of the arena outlasts an inference. To let other models use the rest
 * in between, compile with --separate-state. */
)";
    return;
  }
  header
      << R"(/* Here the arena need only be the scratch memory, which other models may use
 * between inferences. The state is this model's own. */
)";
  define("SCRATCH_BYTES", getArenaRegionBytes());
  define("STATE_BYTES",
         state ? alignTo(model.getPlannedBytes() - *state->offset, alignment)
               : 0);
}

void Writer::writeStepDeclarations() {
  header
      << R"(/* An inference is these steps, in order. The arena and any fast memory must
 * stay intact from the first to the last. Write whole inputs before the first,
 * and read whole outputs after the last. */
)";
  define("NUM_STEPS", graph.operators.size());
  header
      << R"(/* For each step: the band of an input to write before it, or of an output to
 * read after it, or else -1. Band b starts at row b * BAND_ROWS. */
)";
  for (const auto &[table, tensor] : getBandTables())
    header << "extern const int32_t " << table << ";\n";
}

void Writer::writeEntryDeclaration() {
  header << R"(
/* Without an interpreter: write each input at its offset, run the model, and
 * read each output at its offset. An inference may overwrite its inputs. */
struct ethosu_driver;
)";
  if (!separate.empty()) {
    header << "/* Here the arena need only be as large as region 1. */\n";
    define("REGION1_BYTES", getArenaRegionBytes());
  }
  for (hw::Span span : separate)
    define("REGION" + Twine(span.region) + "_BYTES",
           alignTo(span.length, alignment));
  writeLastingSizes();
  StringRef lasting = state ? "state" : "arena";
  if (model.residentBytes)
    header << formatv(
        R"(/* Reset copies the resident weights into the {0}. Define
 * {1}_RESIDENT_ATTRIBUTE when compiling the source to keep them in a
 * section of your own instead, such as internal flash; the {0} may
 * then be that much smaller. */
)",
        lasting, StringRef(prefix).upper());
  header << formatv(
      R"(/* Resets the model's state, if it has any. Call it before the first inference,
 * and keep the {0} intact from one to the next. */
{1};
)",
      lasting, getResetSignature());
  if (model.hasStrips())
    writeStepDeclarations();
  header << formatv("/* Runs one {0}, and returns 0 or the driver's error. */\n"
                    "{1};\n",
                    model.hasStrips() ? "step" : "inference",
                    getEntrySignature());
}

//===----------------------------------------------------------------------===//
// The source
//===----------------------------------------------------------------------===//

void Writer::writeResident() {
  const CompiledTensor &tensor = getRegion(hw::residentRegion);
  source << formatv(R"(
#ifndef {0}_RESIDENT_ATTRIBUTE
#define RESIDENT {1}
#define RESIDENT_IN_ARENA {0}_RESIDENT_BYTES
#else
#define RESIDENT resident
#define RESIDENT_IN_ARENA 0
static const uint8_t resident[{0}_RESIDENT_BYTES] __attribute__((aligned({2})))
    {0}_RESIDENT_ATTRIBUTE = {{)",
                    StringRef(prefix).upper(), locateLasting(*tensor.offset),
                    hw::cacheLineBytes);
  writeBytes(source, tensor.data);
  source << "#endif\n";
}

void Writer::writeReset() {
  source << formatv("\n{0} {{\n  (void){1};\n", getResetSignature(),
                    state ? "state" : "arena");
  for (const CompiledTensor &tensor : graph.tensors)
    if (tensor.resetByte && tensor.offset)
      source << formatv("  for (size_t i = 0; i < {0}; ++i)\n"
                        "    {1}[i] = {2};\n",
                        tensor.numBytes, locateLasting(*tensor.offset),
                        +*tensor.resetByte);
  if (model.residentBytes) {
    const CompiledTensor &tensor = getRegion(hw::residentRegion);
    source << formatv("  for (size_t i = 0; i != RESIDENT_IN_ARENA; ++i)\n"
                      "    {0}[i] = ({1})[i];\n",
                      locateLasting(*tensor.offset),
                      locateInModel(tensor.data));
  }
  source << "}\n\n";
}

void Writer::writeStepTables() {
  for (const auto &[table, tensor] : getBandTables()) {
    std::vector<int64_t> bands(graph.operators.size(), -1);
    for (auto [band, step] : enumerate(tensor->strips->steps))
      bands[step] = band;
    source << formatv("const int32_t {0} = {{{1:$[, ]}};\n", table,
                      iterator_range(bands));
  }
  source << "\nstatic const struct {\n  const uint8_t *data;\n  int size;\n} "
            "payloads[] = {\n";
  for (const CompiledOperator &op : graph.operators)
    source << formatv("    {{{0}, {1}},\n", locateInModel(op.payloadBytes),
                      op.payloadBytes.size());
  source << "};\n\n";
}

void Writer::writeEntry() {
  if (model.residentBytes)
    writeResident();
  writeReset();
  if (model.hasStrips())
    writeStepTables();

  // The driver checks the alignment of every base address, used or not. It
  // maintains the cache over these sizes, and refuses a region 2 that is larger
  // than its fast memory, so an unused one is empty.
  bool usesFastRegion = model.getFastBytes() > 0;
  SmallVector<std::string> bases = {
      locateInModel(getRegion(hw::constantRegion).data), "arena",
      usesFastRegion ? "fast" : "arena"};
  SmallVector<int64_t> sizes = {getRegion(hw::constantRegion).numBytes,
                                getArenaRegionBytes(), model.getFastBytes()};
  if (model.residentBytes) {
    sizes[hw::arenaRegion] =
        std::min(sizes[hw::arenaRegion], *getRegion(hw::residentRegion).offset);
    bases.emplace_back("RESIDENT");
    sizes.push_back(model.residentBytes);
  }
  if (state) {
    bases.resize(hw::stateRegion + 1, "state");
    sizes.resize(hw::stateRegion);
    sizes.push_back(state->numBytes);
  }
  for (hw::Span span : separate) {
    bases.push_back(span.region == hw::inputRegion ? "inputs" : "outputs");
    sizes.push_back(alignTo(span.length, alignment));
  }

  source << getEntrySignature() << " {\n";
  if (system.mode.hasFastRegion() && !usesFastRegion)
    source << "  (void)fast;\n";
  source << formatv("  uint64_t bases[] = {{(uintptr_t){0}};\n"
                    "  const size_t sizes[] = {{{1:$[, ]}};\n",
                    join(bases, ", (uintptr_t)"), iterator_range(sizes));
  std::string payload = formatv("{0}, {1}", locateInModel(direct->payloadBytes),
                                direct->payloadBytes.size());
  if (model.hasStrips()) {
    source << formatv("  if (step < 0 || step >= {0}_NUM_STEPS)\n"
                      "    return -1;\n",
                      StringRef(prefix).upper());
    payload = "payloads[step].data, payloads[step].size";
  }
  source << formatv(
      "  return ethosu_invoke_v3(driver, {0}, bases, sizes, {1}, NULL);\n}\n",
      payload, bases.size());
}
