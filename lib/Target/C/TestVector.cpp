//===- TestVector.cpp - C that checks a model on a board ------------------===//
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

std::string Writer::getCheckSignature() const {
  return formatv("int {0}_check(struct ethosu_driver *driver, uint8_t *{1})",
                 prefix, join(getBuffers(), ", uint8_t *"));
}

//===----------------------------------------------------------------------===//
// The header
//===----------------------------------------------------------------------===//

void Writer::writeCheckDeclarations() {
  header << "\n/* The inputs and the outputs of the first inference after a "
            "reset. */\n";
  for (auto [role, tensors] :
       {std::pair("input", &graph.inputs), {"output", &graph.outputs}})
    for (size_t position = 0; position < tensors->size(); ++position)
      header << formatv("extern const uint8_t {0}_test_{1}{2}[];\n", prefix,
                        role, position);
  if (direct)
    header << formatv(
        R"(/* Runs that inference. Returns 0 if all is well, the number of wrong output
 * bytes if not, or -1 if the driver fails. It resets the model first, and
 * leaves the outputs in place; reset the model again before you use it. */
{0};
)",
        getCheckSignature());
}

void Writer::writeInterpreterCheck() {
  std::string macros = StringRef(prefix).upper();
  header << formatv(R"(
/* Runs the test vector on an interpreter that has only allocated its tensors.
 * Returns 0 if all is well, the number of wrong output bytes if not, or -1 if
 * the inference fails. */
template <typename Interpreter>
int {0}_check_interpreter(Interpreter &interpreter) {{
  int wrong = 0;
)",
                    prefix);
  for (size_t position = 0; position < graph.inputs.size(); ++position)
    header << formatv(
        "  for (long i = 0; i < {1}_INPUT{2}_BYTES; ++i)\n"
        "    interpreter.input({2})->data.uint8[i] = {0}_test_input{2}[i];\n",
        prefix, macros, position);
  header << "  if (interpreter.Invoke() != 0)\n    return -1;\n";
  for (size_t position = 0; position < graph.outputs.size(); ++position)
    header << formatv("  for (long i = 0; i < {1}_OUTPUT{2}_BYTES; ++i)\n"
                      "    wrong += interpreter.output({2})->data.uint8[i] != "
                      "{0}_test_output{2}[i];\n",
                      prefix, macros, position);
  header << "  return wrong;\n}\n";
}

//===----------------------------------------------------------------------===//
// The source
//===----------------------------------------------------------------------===//

void Writer::writeTestData(const TestVector &vector) {
  for (auto [role, tensors] :
       {std::pair("input", &vector.inputs), {"output", &vector.outputs}}) {
    for (auto [position, bytes] : enumerate(*tensors)) {
      source << formatv(
          "\nconst uint8_t {0}_test_{1}{2}[] {3}_MODEL_ATTRIBUTE = {{", prefix,
          role, position, StringRef(prefix).upper());
      // C has no empty arrays.
      StringRef data = bytes.empty() ? StringRef("", 1) : bytes;
      writeBytes(source, arrayRefFromStringRef(data));
    }
  }
}

void Writer::writeTransfer(bool isInput, size_t position) {
  const CompiledTensor &tensor =
      graph.tensors[(isInput ? graph.inputs : graph.outputs)[position]];
  std::string edge = formatv("{0}{1}", isInput ? "input" : "output", position);
  // A whole tensor is one band, of the first step or of the last.
  std::string band = tensor.strips
                         ? formatv("{0}_{1}_band[step]", prefix, edge).str()
                         : formatv("step == {0} ? 0 : -1",
                                   isInput ? 0 : graph.operators.size() - 1)
                               .str();
  hw::Span place = locate(tensor);
  source << formatv("    band = {0};\n"
                    "    for (long i = 0; band >= 0 && i < {1} && band * {1} + "
                    "i < {2}; ++i)\n"
                    "      {3}{4}[{5} + i] {6} {7}_test_{8}[band * {1} + i];\n",
                    band, tensor.getPlacedBytes(), tensor.numBytes,
                    isInput ? "" : "wrong += ",
                    place.region == hw::arenaRegion   ? "arena"
                    : place.region == hw::inputRegion ? "inputs"
                                                      : "outputs",
                    place.offset, isInput ? "=" : "!=", prefix, edge);
}

void Writer::writeCheck() {
  source << formatv("\n{0} {{\n  int wrong = 0;\n  {1}_reset({2});\n"
                    "  for (int step = 0; step < {3}; ++step) {{\n"
                    "    long band;\n",
                    getCheckSignature(), prefix, state ? "state" : "arena",
                    graph.operators.size());
  for (size_t position = 0; position < graph.inputs.size(); ++position)
    writeTransfer(/*isInput=*/true, position);
  source << formatv("    if ({0}_{1}(driver, {2}{3}) != 0)\n      return -1;\n",
                    prefix, model.hasStrips() ? "step" : "invoke",
                    join(getBuffers(), ", "),
                    model.hasStrips() ? ", step" : "");
  for (size_t position = 0; position < graph.outputs.size(); ++position)
    writeTransfer(/*isInput=*/false, position);
  source << "  }\n  return wrong;\n}\n";
}
