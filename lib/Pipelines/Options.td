//===- Options.td - The flags of ethosu-compile ---------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_PIPELINES_OPTIONS_TD
#define ETHOSU_LIB_PIPELINES_OPTIONS_TD

include "llvm/Option/OptParser.td"

class Switch<string name, string help = "">
    : Flag<["--", "-"], name>, HelpText<help>;

// Both `--name=value` and `--name value`.
multiclass Valued<string name, string meta = "VALUE", string help = ""> {
  def NAME : Joined<["--", "-"], name # "=">, MetaVarName<meta>, HelpText<help>;
  def : Separate<["--", "-"], name>, Alias<!cast<Option>(NAME)>;
}

// A flag that only fills in `member` of CompileOptions, by the method `reader` of
// the command line's Reader. Each is also an option of --ethosu-pipeline.
class Sets<string member, string reader>
    : MarshallingInfo<KeyPathAndMacro<"options.", member>, "{}"> {
  code Normalizer = reader;
  code Denormalizer = "none";
}

multiclass Setting<string name, string meta, string member, string reader,
                   string help> {
  def NAME : Joined<["--", "-"], name # "=">, MetaVarName<meta>, HelpText<help>,
             Sets<member, reader>;
  def : Separate<["--", "-"], name>, Alias<!cast<Option>(NAME)>;
}

class Section<string title> : OptionGroup<title>, HelpText<title>;

def Target : Section<"TARGET">;
let Group = Target in {
  defm Board : Setting<"board", "NAME",
    "board", "readName",
    "Sets the NPU, the system, the mode and the limit; other flags override it">;
  def ListBoards : Switch<"list-boards", "Print the boards, and exit">;
  defm AcceleratorConfig : Setting<"accelerator-config", "NPU",
    "accelerator", "readName",
    "ethos-u55-32, -64, -128, -256 (default); ethos-u65-256, -512; "
    "ethos-u85-128, -256, -512, -1024, -2048">;
  defm Config : Setting<"config", "FILE",
    "configFiles", "readAll",
    "A configuration file, or Arm/vela.ini; may be repeated">;
  defm SystemConfig : Setting<"system-config", "NAME",
    "systemConfig", "readName",
    "The clock and the memories, such as Ethos_U55_High_End_Embedded">;
  defm MemoryMode : Setting<"memory-mode", "NAME",
    "memoryMode", "readName",
    "Which memory holds what, such as Shared_Sram">;
  def NoExtensions : Switch<"no-extensions",
    "Use only the settings of the NPU that Arm's compiler also uses">,
    Sets<"noExtensions", "readSwitch">;
  def ListConfigFiles : Switch<"list-config-files",
    "Print the name of the built-in file, and exit">;
  defm ListConfigs : Valued<"list-configs", "FILE",
    "Print the sections of a configuration file, and exit">;
}

def Model : Section<"MODEL">;
let Group = Model in {
  defm Optimise : Setting<"optimise", "GOAL",
    "goal", "readGoal",
    "Performance (default), Size or Smallest">;
  defm ArenaCacheSize : Setting<"arena-cache-size", "BYTES",
    "sramLimit", "readBytes",
    "The most SRAM that the model may need; more can buy speed">;
  defm ArenaSize : Setting<"arena-size", "BYTES",
    "arenaLimit", "readBytes",
    "The most that the arena may need, in a mode that also has a cache">;
  defm ResidentSize : Setting<"resident-size", "BYTES",
    "residentBytes", "readBytes",
    "Further SRAM, for weights that stay there between inferences">;
  def PreserveInputs : Switch<"preserve-inputs",
    "Keep the inputs intact through an inference">,
    Sets<"preserveInputs", "readSwitch">;
  def AllowInexact : Switch<"allow-inexact",
    "Also place operators that have only an inexact lowering">,
    Sets<"allowInexact", "readSwitch">;
  defm IgnoreOps : Setting<"ignore-ops", "A,B",
    "ignoredOperators", "readList",
    "Kinds of operator to keep on the CPU">;
  defm KeepOnCpu : Setting<"keep-on-cpu", "NAME",
    "cpuOperators", "readAll",
    "One operator to keep on the CPU, by its result's name or by its number">;
  defm Expose : Setting<"expose", "NAME",
    "exposedTensors", "readAll",
    "An inner tensor to add to the outputs, by name or by its operator's number">;
  defm InputShape : Setting<"input-shape", "SHAPE",
    "inputShapes", "readAll",
    "For open dimensions: 1,96,96,3 or NAME=1,96,96,3; one for each input">;
  defm IoType : Setting<"io-type", "TYPE",
    "ioTypes", "readList",
    "Turn float inputs and outputs into int8, uint8 or int16">;
  def StreamInput : Switch<"stream-input",
    "Take the largest input a band of rows at a time; for C">,
    Sets<"streamsInput", "readSwitch">;
  def StreamOutput : Switch<"stream-output",
    "Give the largest output a band of rows at a time; for C">,
    Sets<"streamsOutput", "readSwitch">;
  defm BandRows : Setting<"band-rows", "ROWS",
    "bandRows", "readBandRows",
    "The rows of such a band (default: so that there are at most 64 bands)">;
}

def Output : Section<"OUTPUT">;
let Group = Output in {
  def OutputFile : Separate<["-", "--"], "o">, MetaVarName<"FILE">,
    HelpText<"The compiled model (default: DIR/MODEL_vela.tflite)">;
  def : Joined<["-", "--"], "o=">, Alias<OutputFile>;
  defm OutputDir : Valued<"output-dir", "DIR",
    "For the model and its CSV summary (default: output)">;
  defm OutputFormat : Valued<"output-format", "FORMAT",
    "tflite, raw (.npz) or c (default: by the suffix of -o, or tflite)">;
  defm CopFormat : Setting<"cop-format", "FORMAT",
    "useCop2", "readCop",
    "The driver's payload: COP1 (default) or COP2">;
  def SeparateIoRegions : Switch<"separate-io-regions",
    "Put inputs in region 3 and outputs in region 4; implies COP2">,
    Sets<"separateIo", "readSwitch">;
  def SeparateState : Switch<"separate-state",
    "Put the state in region 4, so that models can share an arena; for C">,
    Sets<"separateState", "readSwitch">;
  def SeparatePersistentRegion : Switch<"separate-persistent-region",
    "Put the state in region 5, where ExecuTorch keeps it; for raw output">,
    Sets<"persistentRegion", "readSwitch">;
  def TestVector : Switch<"test-vector",
    "Add to the C an input, its outputs, and a function that checks them">;
  defm TestInput : Valued<"test-input", "FILE",
    "That input, as .npy or raw bytes; one for each (default: noise)">;
  def SelfTest : Switch<"self-test",
    "In place of a model, write C that tests a board's NPU">;
  defm CpuTensorAlignment : Setting<"cpu-tensor-alignment", "BYTES",
    "cpuTensorAlignment", "readAlignment",
    "Of every tensor that the CPU sees (default: 16)">;
}

def Reports : Section<"REPORTS">;
let Group = Reports in {
  def Json : Switch<"json", "Print everything as JSON, in place of the summary">;
  def JsonFile : Joined<["--", "-"], "json=">, MetaVarName<"FILE">,
    HelpText<"Write everything as JSON, beside the summary">;
  defm Report : Valued<"report", "FILE", "Write a page of HTML">;
  def Pareto : Switch<"pareto", "Also print the front of SRAM against cycles">;
  def ShowCpuOperations : Switch<"show-cpu-operations",
    "Also print where each operator runs">;
  def VerboseConfig : Switch<"verbose-config", "Also print the system in full">;
  def VerboseCycleEstimate : Switch<"verbose-cycle-estimate",
    "Also print cycles and traffic by memory">;
  def VerbosePerformance : Switch<"verbose-performance",
    "Also print the cycles of each operator, and write them as CSV">;
  def VerboseAll : Switch<"verbose-all", "All of the --verbose flags">;
  def SupportedOpsReport : Switch<"supported-ops-report",
    "Print the operators that run on the NPU, and exit">;
  def Help : Switch<"help", "Print this, and exit">;
  def : Switch<"h">, Alias<Help>;
  def Version : Switch<"version", "Print the version, and exit">;
  def : Switch<"api-version">, Alias<Version>;
}

// These tune or trace Vela's insides, so they are accepted and have no effect.
def Ignored : OptionGroup<"ignored">;
let Group = Ignored in {
  foreach name = [
      "debug-force-legacy-core", "debug-force-regor", "disable-buffering",
      "disable-cascading", "disable-chaining", "disable-fwd",
      "disable-ifm-reuse", "enable-debug-db", "force-symmetric-int-weights",
      "show-subgraph-io-summary", "timing", "verbose-allocation",
      "verbose-graph", "verbose-high-level-command-stream", "verbose-operators",
      "verbose-packing", "verbose-progress", "verbose-quantization",
      "verbose-register-command-stream", "verbose-schedule",
      "verbose-tensor-format", "verbose-tensor-purpose", "verbose-weights"] in
    def : Switch<name>;
  defm SoftmaxRange : Valued<"experimental-softmax-int16-neg-exp-range">;
  defm HillclimbMaxIterations : Valued<"hillclimb-max-iterations">;
  defm MaxBlockDependency : Valued<"max-block-dependency">;
  defm RecursionLimit : Valued<"recursion-limit">;
  defm TensorAllocator : Valued<"tensor-allocator">;
}

#endif // ETHOSU_LIB_PIPELINES_OPTIONS_TD
