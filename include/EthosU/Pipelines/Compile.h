//===- Compile.h - A model in, a deployable model out ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_PIPELINES_COMPILE_H
#define ETHOSU_PIPELINES_COMPILE_H

#include "EthosU/Cascader/Goal.h"
#include "EthosU/Hardware/System.h"
#include "EthosU/Pipelines/Edge.h"
#include "EthosU/Pipelines/Explanation.h"
#include "llvm/Support/MemoryBuffer.h"

#include <functional>
#include <vector>

namespace mlir {
class OpPassManager;
} // namespace mlir

namespace ethosu {

enum class OutputFormat { TFLite, Raw, C };

struct CompileOptions {
  /// Empty names take their defaults.
  std::string accelerator, systemConfig, memoryMode;
  cascader::Goal goal = cascader::Goal::Performance;
  /// The most bytes of SRAM. If negative, the memory mode decides.
  int64_t sramLimit = -1;
  /// Kinds of operator to keep on the CPU.
  std::vector<std::string> ignoredOperators;
  /// Such as "1,96,96,3" or "NAME=1,96,96,3", for inputs with open dimensions.
  std::vector<std::string> inputShapes;
  /// The integer types, such as "int8", that float edges are to become.
  std::vector<std::string> ioTypes;
  OutputFormat format = OutputFormat::TFLite;
  /// Whether the inputs must be intact after an inference.
  bool preserveInputs = false;
  /// Whether to place operators that have only an inexact lowering.
  bool allowInexact = false;
  /// The paths of files that define more system configurations and modes.
  std::vector<std::string> configFiles;
  /// Separate regions for inputs and outputs imply COP2.
  bool useCop2 = false, separateIo = false;
  int64_t cpuTensorAlignment = 16;
  /// For C: the name of both files without a suffix, and the identifiers' stem.
  std::string sourceName = "model";
  /// Whether to fill in Compilation::explanation, and to run the cycle model on
  /// every plan of the front.
  bool explain = false;
  /// If set, it is told the name of each stage as that starts.
  std::function<void(llvm::StringRef)> onProgress;
  /// The most bytes of weights that stay in the arena between inferences, on
  /// top of `sramLimit`.
  int64_t residentBytes = 0;
  /// The most bytes of arena, also in a mode with a cache. None if negative.
  int64_t arenaLimit = -1;
  /// Whether the largest input comes, and the largest output goes, in bands of
  /// `bandRows` rows. With 0, the compiler chooses that number.
  bool streamsInput = false, streamsOutput = false;
  int64_t bandRows = 0;
  /// Whether the state has a region of its own, apart from the scratch memory.
  bool separateState = false;
  /// A board, which gives the names and the limit that are left out above.
  std::string board;
  /// Whether to use only the settings of the NPU that Arm's compiler also uses.
  bool noExtensions = false;
  /// Operators to keep on the CPU, and inner tensors to add to the outputs.
  /// Each is the name of a tensor, or the number of the operator that gives it.
  std::vector<std::string> cpuOperators, exposedTensors;
  /// For raw output: whether all state goes in region 5, as TOSA's always does.
  bool persistentRegion = false;
};

/// Adds the passes from a source dialect to finished `npu` IR.
void buildPipeline(mlir::OpPassManager &passes, const CompileOptions &options);

/// An operator of the model, wherever it runs.
struct SourceOperator {
  std::string kind, name;
  /// Absent if it is left to the NPU.
  std::optional<std::string> cpuReason;
  /// That of its first result.
  std::vector<int64_t> shape;
};

struct CpuOperator {
  /// Such as CONV_2D.
  std::string kind;
  /// The name of its first output.
  std::string name;
  std::string reason;
  /// Whether CompileOptions::allowInexact would place it.
  bool hasInexactLowering = false;
};

/// An NPU operator that may be up to `steps` from the reference.
struct InexactOperator {
  std::string kind, name;
  int64_t steps;
};

struct Compilation {
  /// The file to deploy.
  std::string bytes;

  /// Its mode has the limit on SRAM that applied.
  hw::System system;
  std::vector<CpuOperator> cpuOperators;
  std::vector<InexactOperator> inexactOperators;
  std::vector<tfl::Edge> edges;
  /// Whether the options asked for other edges than the original's.
  bool hasNewEdges = false;
  /// The streams of the NPU operators.
  std::vector<std::vector<uint32_t>> streams;
  int64_t arenaBytes = 0, fastBytes = 0, constantBytes = 0;

  struct Tradeoff {
    int64_t sramBytes, cycles;
  };
  /// The plans that the goal chose among, by rising SRAM.
  std::vector<Tradeoff> front;

  /// That of the model's file, without its folder and its suffix.
  std::string name;
  /// For C, what goes with the source in `bytes`.
  std::string header;
  std::vector<SourceOperator> operators;
  int64_t sourceWeightBytes = 0;
  /// What separate regions for inputs and outputs take, beside the arena.
  int64_t separateIoBytes = 0;
  /// The size of the .tflite file, whatever the format.
  int64_t modelBytes = 0;
  /// Lines about what might not work as the user expects.
  std::vector<std::string> warnings;
  std::optional<Explanation> explanation;
  /// What the file needs beyond a runtime and a driver as they come. Each line
  /// completes "The firmware must".
  std::vector<std::string> firmwareNeeds;

  struct Alternatives {
    Tradeoff chosen, smallest, cheap, faster;
  };
  /// The plans that hints may suggest.
  Alternatives alternatives = {};
  /// The part of the arena that holds weights between inferences.
  int64_t residentBytes = 0;
  /// What the CPU runs in one inference, roughly: its own operators, and the
  /// driver's calls.
  int64_t cpuInstructions = 0;
  /// The part of the arena that is state, if that has a region of its own.
  int64_t separateStateBytes = 0;
  /// For C, the .tflite file that the source holds.
  std::string modelFile;
};

/// The error of a model that needs more memory than a limit allows.
class DoesNotFitError : public llvm::ErrorInfo<DoesNotFitError> {
public:
  static char ID; // NOLINT(readability-identifier-naming)

  DoesNotFitError(std::string text, Compilation smallest)
      : text(std::move(text)), smallest(std::move(smallest)) {}

  void log(llvm::raw_ostream &os) const override { os << text; }
  std::error_code convertToErrorCode() const override {
    return llvm::inconvertibleErrorCode();
  }

  std::string text;
  /// The plan that needs the least, for reports.
  Compilation smallest;
};

/// Compiles `model`, which is TFLite, TOSA, or MLIR text or bytecode, and
/// checks the result by the simulator's static rules. An error is one line.
llvm::Expected<Compilation> compile(std::unique_ptr<llvm::MemoryBuffer> model,
                                    const CompileOptions &options);

} // namespace ethosu

#endif // ETHOSU_PIPELINES_COMPILE_H
