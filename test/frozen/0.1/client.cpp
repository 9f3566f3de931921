// Compiles a model with the C++ API, and checks what comes out.
// Usage: client MODEL

#include <EthosU/Hardware/Target.h>
#include <EthosU/Pipelines/CommandLine.h>
#include <EthosU/Report/Summary.h>
#include <EthosU/Target/TFLite/ModelRunner.h>

int main(int argc, char **argv) {
  llvm::ExitOnError check;
  ethosu::CompileOptions options =
      check(ethosu::parseCommandLine({"--accelerator-config", "ethos-u65-512"}))
          .options;
  options.goal = ethosu::cascader::Goal::Smallest;
  options.ignoredOperators = {"TANH"};
  options.preserveInputs = true;

  auto file =
      check(llvm::errorOrToExpected(llvm::MemoryBuffer::getFile(argv[1])));
  ethosu::Compilation compilation =
      check(ethosu::compile(std::move(file), options));
  check(ethosu::printSummary(compilation, llvm::outs()));

  auto model = check(ethosu::tflite::CompiledModel::read(compilation.bytes));
  check(ethosu::tflite::checkModel(model));
  bool isAsAsked = model.target->getName() == "ethos-u65-512" &&
                   compilation.cpuOperators.size() == 1 &&
                   compilation.cpuOperators.front().kind == "TANH" &&
                   compilation.arenaBytes > 0;
  return isAsAsked ? 0 : 1;
}
