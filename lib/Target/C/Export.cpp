//===- Export.cpp - Sources for firmware ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Backend/Common/Model/FeatureMap.h"
#include "Target/TFLite/Micro.h"
#include "Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Format.h"
#include "llvm/Support/FormatVariadic.h"

#include <set>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::csources;
using namespace ethosu::tflite;

std::string csources::inComment(StringRef text) {
  std::string safe = text.str();
  for (char &c : safe)
    if (!isPrint(c) || c == '*' || c == '\\' || c == '?')
      c = '_';
  return safe;
}

static std::string getPrefix(StringRef name) {
  name.consume_back("_vela");
  std::string prefix = name.empty() || !isAlpha(name[0]) ? "model_" : "";
  for (char c : name)
    prefix += isAlnum(c) ? c : '_';
  return prefix;
}

Writer::Writer(StringRef file, const CompiledModel &model,
               const hw::System &system, StringRef name, int64_t alignment)
    : file(file), name(name), model(model), graph(model.graphs.front()),
      system(system), prefix(getPrefix(name)),
      alignment(std::max(alignment, hw::cacheLineBytes)),
      state(model.getSeparateState()) {
  auto isPlanned = [&](unsigned index) {
    return graph.tensors[index].offset.has_value();
  };
  if (model.graphs.size() != 1 || graph.operators.empty() ||
      (graph.operators.size() > 1 && !model.hasStrips()) ||
      !model.getCpuOperators().empty() || !all_of(graph.inputs, isPlanned) ||
      !all_of(graph.outputs, isPlanned))
    return;
  direct = &graph.operators.front();
  if (!direct->payload->hasSeparateIo)
    return;
  for (unsigned region : {hw::inputRegion, hw::outputRegion}) {
    hw::Span &span = separate.emplace_back(hw::Span{region});
    for (unsigned index : direct->getSeparateTensors(graph, region)) {
      const CompiledTensor &tensor = graph.tensors[index];
      span.offset = span.length ? span.offset : *tensor.offset;
      span.length =
          std::max(span.length, *tensor.offset + tensor.numBytes - span.offset);
    }
  }
}

hw::Span Writer::locate(const CompiledTensor &tensor) const {
  for (hw::Span span : separate)
    if (int64_t offset = *tensor.offset - span.offset;
        offset >= 0 && offset < span.length)
      return {span.region, offset, tensor.numBytes};
  return {hw::arenaRegion, *tensor.offset, tensor.numBytes};
}

//===----------------------------------------------------------------------===//
// The header
//===----------------------------------------------------------------------===//

void Writer::writeMemories() {
  header << mark
         << formatv(" for {0}, {1}, {2}.\n", system.target->getName(),
                    inComment(system.config.name), inComment(system.mode.name))
         << R"( *
 * The driver must route each region to the AXI port below, and the linker must
 * put it in a memory on that port. Nothing checks either at run time.
 *
)";
  auto describe = [&](const Twine &what, unsigned region,
                      const Twine &setting) {
    unsigned port = system.mode.getPort(region);
    StringRef memory = system.config.ports[port].name;
    if (region != hw::constantRegion && !system.target->getBus().canWritePort1)
      port = 0;
    header << formatv(" *   {0,-22} AXI{1}  {2,-13} {3} = {4}\n", what.str(),
                      port, memory, setting.str(), port ? "2 or 3" : "0 or 1");
  };
  describe("commands", hw::constantRegion, "NPU_QCONFIG    ");
  std::vector<const CompiledOperator *> operators = model.getNpuOperators();
  bool isSeparate = !operators.empty() && operators[0]->payload->hasSeparateIo;
  constexpr StringRef contents[] = {"constants", "arena", "fast memory",
                                    "inputs", "outputs"};
  for (auto [region, what] : enumerate(contents))
    if (region == hw::fastRegion ? system.mode.hasFastRegion()
                                 : region < hw::fastRegion || isSeparate)
      describe("region " + Twine(region) + ", " + what, region,
               "NPU_REGIONCFG_" + Twine(region));
  if (model.residentBytes)
    describe("region 3, resident", hw::residentRegion, "NPU_REGIONCFG_3");
  if (state)
    describe("region 4, state", hw::stateRegion, "NPU_REGIONCFG_4");
  header << R"( *
 * The NPU does not see the CPU's data cache. For memory that is cached:
 *   - clean the model once, if the CPU has copied it into RAM;
 *   - clean the arena and the inputs before the NPU starts;
 *   - invalidate the arena and the outputs after it has finished.
 * The driver calls ethosu_flush_dcache and ethosu_invalidate_dcache for this,
 * but they do nothing until the firmware defines them. Align the start and the
 * size of each buffer, so that it shares no cache line with other data.
 */
)";
}

void Writer::writeSizes() {
  header << "\n/* The compiled .tflite file. Define "
         << StringRef(prefix).upper()
         << "_MODEL_ATTRIBUTE when compiling\n"
            " * the source to give it a section. */\n";
  define("MODEL_BYTES", file.size());
  header << formatv("extern const uint8_t {0}_model[{1}_MODEL_BYTES];\n",
                    prefix, StringRef(prefix).upper())
         << "\n/* The planned tensors, which is all that the NPU needs. */\n";
  define("ARENA_BYTES", alignTo(model.getPlannedBytes(), alignment));
  define("ARENA_ALIGNMENT", alignment);
  if (model.residentBytes) {
    header << "/* The weights with which the arena ends. */\n";
    define("RESIDENT_BYTES", model.residentBytes);
  }
  if (!model.hasStrips()) {
    header << "/* For TFLite Micro, with room for its records and its kernels' "
              "temporaries.\n * arena_used_bytes() tells how much of it is "
              "needed. */\n";
    define("RECOMMENDED_ARENA_BYTES",
           alignTo(getRecommendedArena(model), alignment));
    header << "/* The size of the interpreter's MicroResourceVariables. */\n";
    define("NUM_RESOURCE_VARIABLES", countResourceVariables(model));
  }
  if (system.mode.hasFastRegion()) {
    header
        << "/* Region 2: the fast memory that ethosu_init must be given. */\n";
    define("FAST_BYTES", model.getFastBytes());
  }
}

void Writer::writeEdges(StringRef role, ArrayRef<unsigned> tensors) {
  for (auto [position, index] : enumerate(tensors)) {
    const CompiledTensor &tensor = graph.tensors[index];
    std::string stem = (role + Twine(position) + "_").str();
    header << "\n/* " << inComment(tensor.describe()) << " */\n";
    define(stem + "BYTES", tensor.numBytes);
    if (direct) {
      if (!separate.empty())
        define(stem + "REGION", locate(tensor).region);
      define(stem + "OFFSET", locate(tensor).offset);
    }
    if (tensor.strips) {
      header << "/* Only one band lies at that offset. The last may be "
                "shorter. */\n";
      define(stem + "ROWS", tensor.strips->rows);
      define(stem + "ROW_BYTES", tensor.numBytes / tensor.strips->rows);
      define(stem + "BAND_ROWS", tensor.strips->bandRows);
      define(stem + "BAND_BYTES", tensor.getPlacedBytes());
      define(stem + "NUM_BANDS", tensor.strips->steps.size());
    }
    if (tensor.scale != 0) {
      // Nine digits give back the same float32.
      define(stem + "SCALE", formatv("{0}f", format("%.8e", tensor.scale)));
      define(stem + "ZERO_POINT", tensor.zeroPoint);
    }
  }
}

void Writer::writeResolver() {
  std::set<StringRef> kinds;
  for (const CompiledGraph &each : model.graphs)
    for (const CompiledOperator &op : each.operators)
      kinds.insert(op.name);
  if (model.residentBytes)
    kinds.insert("CALL_ONCE");
  header << formatv(R"(
/* With TFLite Micro:
 *   alignas({0}_ARENA_ALIGNMENT) static uint8_t arena[{0}_RECOMMENDED_ARENA_BYTES];
 *   static tflite::MicroMutableOpResolver<{0}_NUM_OPERATORS> resolver;
 *   if (!{1}_add_operators(resolver)) ...
 *   auto *allocator = tflite::MicroAllocator::Create(arena, sizeof arena);
 *   auto *variables = tflite::MicroResourceVariables::Create(
 *       allocator, {0}_NUM_RESOURCE_VARIABLES);
 *   tflite::MicroInterpreter interpreter(tflite::GetModel({1}_model), resolver,
 *                                        allocator, variables);
 */
)",
                    StringRef(prefix).upper(), prefix);
  define("NUM_OPERATORS", std::max<size_t>(kinds.size(), 1));
  header << "template <typename Resolver>\nbool " << prefix
         << "_add_operators(Resolver &resolver) {\n  bool ok = true;\n";
  if (kinds.empty())
    header << "  (void)resolver;\n";
  for (StringRef kind : kinds)
    if (StringRef method = getResolverMethod(kind); !method.empty())
      header << "  ok = ok && resolver.Add" << method << "() == 0;\n";
  for (const MissingKernel &kernel : findMissingKernels(model)) {
    result.warnings.push_back(inComment(kernel.describe()) +
                              "; the firmware must add one");
    header << "  /* " << result.warnings.back() << ". */\n";
  }
  header << "  return ok;\n}\n";
}

//===----------------------------------------------------------------------===//
// The source
//===----------------------------------------------------------------------===//

void csources::writeBytes(raw_ostream &os, ArrayRef<uint8_t> bytes) {
  constexpr size_t bytesPerLine = 16;
  for (auto [index, byte] : enumerate(bytes))
    os << (index % bytesPerLine ? "0x" : "\n0x") << hexdigit(byte >> 4, true)
       << hexdigit(byte & 15, true) << ',';
  os << "\n};\n";
}

void Writer::writeArray() {
  source << formatv(R"(
#ifndef {1}_MODEL_ATTRIBUTE
#define {1}_MODEL_ATTRIBUTE
#endif

const uint8_t {0}_model[{1}_MODEL_BYTES] __attribute__((aligned({2})))
    {1}_MODEL_ATTRIBUTE = {{)",
                    prefix, StringRef(prefix).upper(), hw::cacheLineBytes);
  writeBytes(source, arrayRefFromStringRef(file));
}

CSources Writer::write(const TestVector *vector) && {
  std::string guard = StringRef(prefix).upper() + "_ETHOSU_H";
  writeMemories();
  header << formatv("\n#ifndef {0}\n#define {0}\n\n#include <stdint.h>\n\n"
                    "#ifdef __cplusplus\nextern \"C\" {{\n#endif\n",
                    guard);
  writeSizes();
  writeEdges("INPUT", graph.inputs);
  writeEdges("OUTPUT", graph.outputs);
  if (direct)
    writeEntryDeclaration();
  if (vector)
    writeCheckDeclarations();
  // Firmware often includes its C headers inside `extern "C"`.
  header << "\n#ifdef __cplusplus\n}\n";
  if (!model.hasStrips()) {
    header << "\nextern \"C++\" {";
    writeResolver();
    if (vector)
      writeInterpreterCheck();
    header << "}\n";
  }
  header << "#endif\n\n#endif /* " << guard << " */\n";

  source << mark << ". */\n\n#include \"" << name << ".h\"\n";
  if (direct)
    source << "\n#include <ethosu_driver.h>\n#include <stddef.h>\n";
  writeArray();
  if (direct)
    writeEntry();
  if (vector)
    writeTestData(*vector);
  if (vector && direct)
    writeCheck();
  return std::move(result);
}

bool ethosu::isGeneratedC(StringRef text) {
  // An editor may have put a byte order mark in front.
  text.consume_front("\xEF\xBB\xBF");
  return text.starts_with(mark);
}

Expected<CSources> ethosu::exportC(StringRef file, const hw::System &system,
                                   StringRef name, int64_t alignment,
                                   const TestVector *vector) {
  if (name.find_first_of("\"\\\r\n") != StringRef::npos)
    return createStringError("C cannot include a file whose name has a quote, "
                             "a backslash or a line break");
  Expected<CompiledModel> model = CompiledModel::read(file);
  if (!model)
    return model.takeError();
  return Writer(file, *model, system, name, alignment).write(vector);
}
