//===- SelfTest.cpp - Small programs that test an NPU ---------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "SelfTest.h"
#include "Backend/Common/Model/Configuration.h"
#include "Backend/Common/Simulator/Machine.h"
#include "EthosU/Pipelines/Registration.h"
#include "EthosU/Target/TFLite/ModelRunner.h"
#include "Target/C/Export.h"
#include "mlir/Dialect/Func/IR/FuncOps.h"
#include "mlir/Parser/Parser.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ScopedPrinter.h"

#include <random>

using namespace mlir;
using namespace ethosu;

constexpr StringLiteral programs =
#include "Pipelines/SelfTest.mlir.inc"
    ;

/// Noise in place of `values`, if they are all zero.
static Attribute fillWithNoise(DenseIntElementsAttr values,
                               std::mt19937 &noise) {
  if (!values.isSplat() || !values.getSplatValue<APInt>().isZero())
    return values;
  // Weights stay within -127..127, and wider numbers have room to be summed.
  unsigned bits = values.getType().getElementTypeBitWidth();
  int64_t reach = bits == 8 ? INT8_MAX : INT16_MAX / 4;
  SmallVector<APInt> numbers;
  while (std::ssize(numbers) < values.size())
    numbers.emplace_back(bits, int64_t(noise() % (2 * reach + 1)) - reach,
                         /*isSigned=*/true);
  return DenseIntElementsAttr::get(values.getType(), numbers);
}

/// `function` as the text of a model.
static std::string printWithNoise(func::FuncOp function, std::mt19937 &noise) {
  function->setDiscardableAttrs(ArrayRef<NamedAttribute>());
  for (Operation &op : function.front()) {
    // One replacer for all would give equal constants the same noise.
    AttrTypeReplacer replacer;
    replacer.addReplacement([&](DenseIntElementsAttr values) {
      return fillWithNoise(values, noise);
    });
    replacer.replaceElementsIn(&op);
  }
  return llvm::to_string(function);
}

/// The simulator gives the outputs, since its assumptions are what a board is
/// to put to the test.
static llvm::Expected<TestVector> simulate(StringRef file,
                                           std::mt19937 &noise) {
  auto model = llvm::cantFail(tflite::CompiledModel::read(file));
  llvm::Expected<tflite::ModelRunner> runner =
      tflite::ModelRunner::create(model);
  if (!runner)
    return runner.takeError();
  const tflite::CompiledGraph &graph = model.graphs.front();
  MutableArrayRef<uint8_t> input = runner->getTensor(graph.inputs.front());
  std::ranges::generate(input, std::ref(noise));
  TestVector vector{{llvm::toStringRef(input).str()}};
  if (llvm::Error error = runner->run())
    return error;
  vector.outputs.emplace_back(
      llvm::toStringRef(runner->getTensor(graph.outputs.front())));
  return vector;
}

static llvm::Expected<SelfTestCase> build(func::FuncOp function,
                                          const hw::System &system) {
  // A program is the same on every board, so that it keeps the settings that it
  // is to test. Such commands are right for any memories.
  CompileOptions options{.accelerator = system.target->getName().str(),
                         .memoryMode = "Shared_Sram",
                         .sramLimit = INT32_MAX};
  if (function->hasAttr("test.smallest"))
    options.goal = cascader::Goal::Smallest;
  options.noExtensions = !function.getName().starts_with("extension");
  SelfTestCase result{function.getName().str()};
  std::mt19937 noise;
  llvm::Expected<Compilation> compilation =
      compile(llvm::MemoryBuffer::getMemBufferCopy(
                  printWithNoise(function, noise), result.name),
              options);
  if (!compilation)
    return compilation.takeError();
  result.file = std::move(compilation->bytes);
  if (llvm::Error error = simulate(result.file, noise).moveInto(result.vector))
    return error;
  auto profiled = sim::decodeAndProfile(compilation->streams.front(), system);
  if (!profiled)
    return profiled.takeError();
  result.estimatedCycles = profiled->profile.cycles;
  return result;
}

llvm::Expected<std::string>
ethosu::buildSelfTest(const CompileOptions &options) {
  auto sections = hw::Configuration::read(options.configFiles);
  if (!sections)
    return sections.takeError();
  llvm::Expected<hw::System> system =
      sections->getSystem({options.accelerator, options.systemConfig,
                           options.memoryMode, options.board});
  if (!system)
    return system.takeError();

  DialectRegistry registry;
  registerDialects(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module =
      parseSourceString<ModuleOp>(programs, &context);
  std::vector<SelfTestCase> cases;
  for (auto function : module->getOps<func::FuncOp>()) {
    auto only = function->getAttrOfType<StringAttr>("test.only");
    if ((only && !only.getValue().contains(system->target->getProduct())) ||
        (options.noExtensions && function.getName().starts_with("extension")))
      continue;
    if (llvm::Error error =
            build(function, *system).moveInto(cases.emplace_back()))
      return error;
  }
  return exportSelfTest(cases, *system);
}
