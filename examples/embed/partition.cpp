// Runs the pipeline in a pass manager of its own, as another compiler would,
// and prints what is left for the host.
// Usage: partition MODEL.mlir

#include <EthosU/Pipelines/Compile.h>
#include <EthosU/Pipelines/Registration.h>
#include <EthosU/Target/Host/Translation.h>
#include <mlir/Parser/Parser.h>
#include <mlir/Pass/PassManager.h>

using namespace mlir;

int main(int argc, char **argv) {
  if (argc != 2) {
    llvm::errs() << "usage: partition MODEL.mlir\n";
    return 1;
  }
  DialectRegistry registry;
  ethosu::registerDialects(registry);
  MLIRContext context(registry);
  OwningOpRef<ModuleOp> module = parseSourceFile<ModuleOp>(argv[1], &context);

  PassManager passes(&context);
  ethosu::buildPipeline(passes, {.accelerator = "ethos-u55-128"});
  if (!module || failed(passes.run(*module)) ||
      failed(ethosu::detachPrograms(*module)))
    return 1;
  module->print(llvm::outs());
  return 0;
}
