//===- ethosu-run.cpp - Runs compiled models on the host ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Output.h"
#include "EthosU/Hardware/Configuration.h"
#include "EthosU/Simulator/Disassembler.h"
#include "EthosU/Simulator/Profile.h"
#include "EthosU/Support/Printable.h"
#include "EthosU/Target/Raw/RawModel.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/Endian.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"
#include "llvm/Support/MemoryBuffer.h"

#include <random>

using namespace ethosu;
using namespace llvm;

static cl::OptionCategory general("General options");
static cl::opt<std::string>
    path(cl::Positional, cl::Required, cl::cat(general),
         cl::desc("<model.tflite | model.npz | payload | stream>"));
static cl::opt<bool> info("info", cl::cat(general),
                          cl::desc("Print the NPU, sizes and CPU operators"));
static cl::opt<bool> disassemble("disassemble", cl::cat(general),
                                 cl::desc("Print one command a line"));
static cl::opt<std::string>
    accelerator("accelerator-config", cl::cat(general), cl::value_desc("npu"),
                cl::desc("The NPU; needed for a bare command stream"));

static cl::OptionCategory forProfiles("Options for estimating cycles");
static cl::opt<bool>
    profile("profile", cl::cat(forProfiles),
            cl::desc("Print estimated cycles and bus traffic"));
static cl::list<std::string>
    configFiles("config", cl::cat(forProfiles), cl::value_desc("file"),
                cl::desc("A configuration file, as for ethosu-compile"));
static cl::opt<std::string>
    systemConfig("system-config", cl::cat(forProfiles), cl::value_desc("name"),
                 cl::desc("The clock and the memories"));
static cl::opt<std::string>
    memoryMode("memory-mode", cl::cat(forProfiles), cl::value_desc("name"),
               cl::desc("Which memory holds each region"));

static cl::OptionCategory forModels("Options for a model");
static cl::list<std::string>
    inputs("input", cl::cat(forModels), cl::value_desc("file"),
           cl::desc("Raw bytes of the next input (default: zeros)"));
static cl::list<std::string>
    outputs("output", cl::cat(forModels), cl::value_desc("file"),
            cl::desc("Where the next output goes (default: print its start)"));
static cl::opt<unsigned> seed("seed", cl::cat(forModels),
                              cl::desc("Use noise from this seed as input"));

static cl::OptionCategory forStreams("Options for a payload or a stream");
static cl::list<std::string>
    regionFiles("region", cl::cat(forStreams), cl::value_desc("n=file"),
                cl::desc("The first bytes of region n"));
static cl::list<std::string>
    regionSizes("region-size", cl::cat(forStreams), cl::value_desc("n=bytes"),
                cl::desc("Extend region n with undefined bytes"));
static cl::list<std::string>
    regionOutputs("output-region", cl::cat(forStreams),
                  cl::value_desc("n=file"),
                  cl::desc("Where region n goes after the run"));

static ExitOnError exitOnError("ethosu-run: error: ");

static void require(bool condition, const Twine &complaint) {
  if (!condition)
    exitOnError(createStringError(complaint));
}

/// Blames the main file for an error.
static void check(Error error) {
  if (error)
    exitOnError(createFileError(path, std::move(error)));
}

template <typename T>
static T check(Expected<T> result) {
  check(result.takeError());
  return std::move(*result);
}

static std::unique_ptr<MemoryBuffer> readFile(StringRef name) {
  auto file = MemoryBuffer::getFile(name);
  if (!file)
    exitOnError(createFileError(name, file.getError()));
  return std::move(*file);
}

static void writeFile(StringRef name, ArrayRef<uint8_t> bytes) {
  exitOnError(writeOutput(name, toStringRef(bytes), path));
}

static void checkAccelerator(const hw::Target &target) {
  require(accelerator.empty() ||
              &exitOnError(hw::Target::get(accelerator)) == &target,
          formatv("'{0}' is compiled for {1}, not {2}", path, target.getName(),
                  accelerator));
}

/// Whether the options ask for a report in place of a run.
static bool isReporting() { return info || disassemble || profile; }

/// Profiles streams that run one after another.
static void printProfile(ArrayRef<const hw::Payload *> payloads,
                         StringRef likelyMode = "") {
  hw::System system = exitOnError(
      exitOnError(hw::Configuration::read(configFiles))
          .getSystem(payloads.front()->target->getName(), systemConfig,
                     memoryMode.empty() ? likelyMode : memoryMode));
  sim::Profile total;
  for (auto [index, payload] : enumerate(payloads)) {
    hw::DecodedStream stream =
        check(system.target->decodeCommands(payload->words));
    sim::Profile part = check(sim::profile(stream, system));
    outs() << "command stream " << index << ":\n";
    sim::printCommands(part, stream, outs());
    total.addTotals(part);
  }
  sim::printTotals(total, system, outs());
}

//===----------------------------------------------------------------------===//
// Models
//===----------------------------------------------------------------------===//

static void setInputs(const tflite::CompiledGraph &graph,
                      tflite::ModelRunner &runner) {
  std::mt19937 noise(seed);
  for (auto [position, index] : enumerate(graph.inputs)) {
    MutableArrayRef<uint8_t> bytes = runner.getTensor(index);
    if (inputs.empty()) {
      for (uint8_t &byte : bytes)
        byte = seed.getNumOccurrences() ? noise() : 0;
      continue;
    }
    std::unique_ptr<MemoryBuffer> file = readFile(inputs[position]);
    require(file->getBufferSize() == bytes.size(),
            formatv("'{0}' has {1} bytes, but the input {2} takes {3}",
                    inputs[position], file->getBufferSize(),
                    graph.tensors[index].describe(), bytes.size()));
    copy(file->getBuffer(), bytes.begin());
  }
}

static void checkCount(const cl::list<std::string> &files, size_t count) {
  require(files.empty() || files.size() == count,
          formatv("the model needs {0} --{1} file(s), not {2}", count,
                  files.ArgStr, files.size()));
}

static void runModel(const tflite::CompiledModel &model) {
  const tflite::CompiledGraph &graph = model.graphs.front();
  checkCount(inputs, graph.inputs.size());
  checkCount(outputs, graph.outputs.size());

  tflite::ModelRunner runner = check(tflite::ModelRunner::create(model));
  setInputs(graph, runner);
  check(runner.run());
  for (auto [position, index] : enumerate(graph.outputs)) {
    ArrayRef<uint8_t> bytes = runner.getTensor(index);
    if (outputs.empty())
      outs() << graph.tensors[index].preview(bytes) << "\n";
    else
      writeFile(outputs[position], bytes);
  }
}

static void checkMixedModel(const tflite::CompiledModel &model) {
  check(tflite::checkModel(model));
  std::string verdict = formatv(
      "the command streams break no static rule, but were not run: the model "
      "has {0} CPU operator(s). Run it with 'ethosu-verify ORIGINAL {1}'",
      model.getCpuOperators().size(), path);
  require(inputs.empty() && outputs.empty(), verdict);
  outs() << path << ": " << verdict << "\n";
}

static void printDisassembly(const tflite::CompiledModel &model) {
  unsigned index = 0;
  for (const tflite::CompiledGraph &graph : model.graphs) {
    for (const tflite::CompiledOperator &op : graph.operators) {
      if (!op.payload) {
        outs() << "on the CPU: " << printable(op.name) << "\n";
        continue;
      }
      outs() << "command stream " << index++ << ":\n";
      tflite::printRegions(graph, op, outs());
      sim::disassemble(check(sim::Program::create(*op.payload)).getStream(),
                       outs());
    }
  }
}

static void handleModel(const tflite::CompiledModel &model) {
  require(regionFiles.empty() && regionSizes.empty() && regionOutputs.empty(),
          "a model takes --input and --output, not regions");
  if (model.target)
    checkAccelerator(*model.target);
  if (info)
    check(tflite::printModelInfo(model, outs()));
  require(model.target || info,
          "'" + path + "' has no ethos-u operator; compile it first");
  if (disassemble)
    printDisassembly(model);
  if (profile && model.target) {
    SmallVector<const hw::Payload *> payloads;
    for (const auto *op : model.getNpuOperators())
      payloads.push_back(&*op->payload);
    printProfile(payloads, check(tflite::inferMemoryMode(model)));
    if (size_t count = model.getCpuOperators().size())
      outs() << "not counted: " << count << " CPU operator(s)\n";
  }
  if (!isReporting())
    model.getCpuOperators().empty() ? runModel(model) : checkMixedModel(model);
}

//===----------------------------------------------------------------------===//
// Payloads and bare streams
//===----------------------------------------------------------------------===//

/// Splits each `n=value` given for `option`.
static std::vector<std::pair<unsigned, StringRef>>
parseRegions(const cl::list<std::string> &option) {
  std::vector<std::pair<unsigned, StringRef>> result;
  for (StringRef argument : option) {
    auto [number, value] = argument.split('=');
    unsigned region = 0;
    require(to_integer(number, region) && region < hw::numRegions &&
                !value.empty(),
            formatv("--{0} takes {1} with n below {2}, not '{3}'",
                    option.ArgStr, option.ValueStr, hw::numRegions, argument));
    result.emplace_back(region, value);
  }
  return result;
}

static void runStream(sim::Program &program) {
  std::array<std::vector<uint8_t>, hw::numRegions> data, defined;
  for (auto [region, name] : parseRegions(regionFiles)) {
    data[region] = arrayRefFromStringRef(readFile(name)->getBuffer());
    defined[region].assign(data[region].size(), true);
  }
  for (auto [region, text] : parseRegions(regionSizes)) {
    int32_t size = 0;
    require(to_integer(text, size) && size >= std::ssize(data[region]),
            formatv("the size of region {0} must be at least {1} and below "
                    "2 GiB, not '{2}'",
                    region, data[region].size(), text));
    data[region].resize(size);
    defined[region].resize(size);
  }
  auto results = parseRegions(regionOutputs);

  std::vector<sim::Region> regions;
  for (auto [bytes, flags] : zip_equal(data, defined))
    regions.push_back({bytes, flags.data()});
  check(program.run(regions));
  for (auto [region, name] : results)
    writeFile(name, data[region]);
}

static hw::Payload readBareStream(StringRef file) {
  hw::Payload payload{&exitOnError(hw::Target::get(accelerator))};
  require(file.size() % sizeof(uint32_t) == 0,
          "'" + path + "' ends in the middle of a command word");
  for (size_t i = 0; i < file.size(); i += sizeof(uint32_t))
    payload.words.push_back(support::endian::read32le(file.data() + i));
  return payload;
}

static void handleStream(const hw::Payload &payload) {
  checkAccelerator(*payload.target);
  require(inputs.empty() && outputs.empty() && !seed.getNumOccurrences(),
          "a command stream takes --region and --output-region, not tensors");
  sim::Program program = check(sim::Program::create(payload));
  if (info)
    outs() << formatv(
        "{0}: {1} commands in {2} words\n", payload.target->getName(),
        program.getStream().commands.size(), payload.words.size());
  if (disassemble)
    sim::disassemble(program.getStream(), outs());
  if (profile)
    printProfile(&payload);
  if (!isReporting())
    runStream(program);
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  addVersion();
  cl::HideUnrelatedOptions({&general, &forProfiles, &forModels, &forStreams});
  cl::ParseCommandLineOptions(
      argc, argv,
      "Checks and runs compiled code for Ethos-U NPUs on the host\n");

  std::unique_ptr<MemoryBuffer> file = readFile(path);
  StringRef bytes = file->getBuffer();
  if (bytes.starts_with("COP"))
    handleStream(check(hw::readPayload(arrayRefFromStringRef(bytes))));
  else if (BumpPtrAllocator storage; bytes.starts_with("PK\3\4"))
    handleModel(check(readRawModel(path, storage)));
  else if (accelerator.empty() || bytes.empty() || bytes.substr(4, 4) == "TFL3")
    handleModel(check(tflite::CompiledModel::read(bytes)));
  else
    handleStream(readBareStream(bytes));
  return 0;
}
