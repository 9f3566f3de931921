//===- ethosu-run.cpp - Runs compiled models on the host ------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "../Common/Version.h"
#include "Backend/Common/Model/Configuration.h"
#include "Backend/Common/Simulator/Machine.h"
#include "Report/Inspection.h"
#include "Run.h"
#include "Support/Printable.h"
#include "Target/Raw/RawModel.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/InitLLVM.h"

using namespace ethosu;
using namespace llvm;

static cl::OptionCategory general("General options");
static cl::opt<std::string>
    path(cl::Positional, cl::Required, cl::cat(general),
         cl::desc("<model.tflite | model.npz | model.pte | payload | stream>"));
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
static cl::opt<std::string> board("board", cl::cat(forProfiles),
                                  cl::value_desc("name"),
                                  cl::desc("A board, which gives both"));

static void checkAccelerator(const hw::Target &target) {
  require(accelerator.empty() ||
              &check(hw::Target::get(accelerator)) == &target,
          formatv("'{0}' is compiled for {1}, not {2}", path, target.getName(),
                  accelerator));
}

/// The flags come first, and then what is known of the file.
static hw::System getSystem(const hw::Target &target, const hw::Origin &known) {
  hw::Configuration sections =
      configFiles.empty()
          ? checkFile(path, hw::Configuration::parse(known.configuration))
          : check(hw::Configuration::read(configFiles));
  if (!board.empty()) {
    hw::System system =
        check(sections.getSystem({"", systemConfig, memoryMode, board}));
    require(system.target == &target,
            formatv("'{0}' is compiled for {1}, but {2} has {3}", path,
                    target.getName(), board, system.target->getName()));
    return system;
  }
  return check(sections.getSystem(
      target,
      systemConfig.empty() ? known.systemConfig : systemConfig.getValue(),
      memoryMode.empty() ? known.memoryMode : memoryMode.getValue()));
}

static hw::Origin getOrigin(const tflite::CompiledModel &model) {
  if (model.origin)
    return *model.origin;
  return {.memoryMode = checkFile(path, tflite::inferMemoryMode(model)).str()};
}

/// Whether the options ask for a report in place of a run.
static bool isReporting() { return info || disassemble || profile; }

/// `system` is what the model was compiled for, if only its container says so.
static void handleModel(const tflite::CompiledModel &model, StringRef file,
                        const std::optional<hw::Origin> &system = {}) {
  require(!hasStreamOptions(),
          "a model takes --input and --output, not regions");
  if (model.target)
    checkAccelerator(*model.target);
  if (info)
    checkFile(path, printInfo(model, outs()));
  require(model.target || info,
          "'" + path + "' has no ethos-u operator; compile it first");
  if (disassemble)
    checkFile(path, printDisassembly(model, outs()));
  if (profile && model.target)
    checkFile(path, printProfile(model,
                                 getSystem(*model.target,
                                           system ? *system : getOrigin(model)),
                                 outs()));
  if (!isReporting())
    runModel(model, file, path);
}

static void handleProgram(StringRef file) {
  BumpPtrAllocator storage;
  std::vector<Delegate> delegates =
      checkFile(path, readDelegates(file, storage));
  require(!delegates.empty(),
          "'" + path + "' has no Ethos-U delegate; export it with one");
  require(isReporting() || delegates.size() == 1,
          formatv("'{0}' has {1} delegates, which only ExecuTorch can run in "
                  "turn; give --info, --profile or --disassemble",
                  path, delegates.size()));
  for (auto [index, delegate] : enumerate(delegates)) {
    if (isReporting())
      outs() << formatv("{0}Delegate {1}, of the method '{2}'\n",
                        index ? "\n" : "", index,
                        printable(delegate.method.str()));
    handleModel(delegate.model, file, delegate.system);
  }
}

static hw::Payload readBareStream(StringRef file) {
  require(!accelerator.empty(),
          "a bare command stream needs --accelerator-config");
  return {&check(hw::Target::get(accelerator)),
          checkFile(path, hw::readWords(arrayRefFromStringRef(file)))};
}

static void handleStream(const hw::Payload &payload) {
  checkAccelerator(*payload.target);
  require(!hasModelOptions(),
          "a command stream takes --region and --output-region, not tensors");
  sim::Program program = checkFile(path, sim::Program::create(payload));
  if (info)
    outs() << formatv(
        "{0}: {1} commands in {2} words\n", payload.target->getName(),
        program.getStream().getNumCommands(), payload.words.size());
  if (disassemble)
    program.getStream().disassemble(outs());
  if (profile)
    checkFile(path,
              printProfile(&payload, getSystem(*payload.target, {}), outs()));
  if (!isReporting())
    runStream(program, path);
}

/// A bare stream has no magic number, so only the options can announce one.
static bool isBareStream(StringRef bytes) {
  return (!accelerator.empty() || hasStreamOptions()) && !bytes.empty() &&
         bytes.substr(4, 4) != "TFL3" && !path.ends_with(".tflite");
}

int main(int argc, char **argv) {
  InitLLVM init(argc, argv);
  addVersion();
  cl::HideUnrelatedOptions(
      {&general, &forProfiles, &modelOptions, &streamOptions});
  cl::ParseCommandLineOptions(
      argc, argv,
      "Checks and runs compiled code for Ethos-U NPUs on the host\n");

  require(!isReporting() || !(hasModelOptions() || hasStreamOptions()),
          "--info, --disassemble and --profile run nothing, so they take no "
          "tensors or regions");

  std::unique_ptr<MemoryBuffer> file = readFile(path);
  StringRef bytes = file->getBuffer();
  if (bytes.starts_with("COP"))
    handleStream(
        checkFile(path, hw::readPayload(arrayRefFromStringRef(bytes))));
  else if (BumpPtrAllocator storage; bytes.starts_with("PK\3\4"))
    handleModel(checkFile(path, readRawModel(path, storage)), bytes);
  else if (isExecuTorchProgram(bytes))
    handleProgram(bytes);
  else if (isBareStream(bytes))
    handleStream(readBareStream(bytes));
  else
    handleModel(checkFile(path, tflite::CompiledModel::read(bytes)), bytes);
  return 0;
}
