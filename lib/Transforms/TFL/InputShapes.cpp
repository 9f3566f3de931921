//===- InputShapes.cpp - The shapes that the user gives to inputs ---------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "InputShapes.h"
#include "Entries.h"
#include "Support/Printable.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

static InFlightDiagnostic emitUsageError(MLIRContext *context) {
  return emitError(UnknownLoc::get(context));
}

static std::string describeInput(BlockArgument input) {
  StringRef name = getTensorName(input);
  return name.empty() ? "input " + std::to_string(input.getArgNumber())
                      : "input '" + name.str() + "'";
}

/// Finds inputs by the name of their tensor, or by that in a signature.
static SmallVector<BlockArgument> findInputs(ModuleOp module, StringRef name) {
  SetVector<BlockArgument> inputs;
  for (func::FuncOp function : getEntries(module)) {
    for (BlockArgument input : function.getArguments())
      if (getTensorName(input) == name)
        inputs.insert(input);
    for (SignatureAttr signature : getSignatures(module))
      for (PortAttr port : signature.getInputs())
        if (signature.getSubgraph().getValue() == function.getName() &&
            port.getName() == name &&
            port.getPosition().value_or(-1) < function.getNumArguments())
          inputs.insert(function.getArgument(*port.getPosition()));
  }
  return SmallVector<BlockArgument>(inputs.getArrayRef());
}

static std::string listInputs(ModuleOp module) {
  SmallVector<std::string> names;
  for (func::FuncOp function : getEntries(module))
    llvm::append_range(names,
                       llvm::map_range(function.getArguments(), describeInput));
  return names.empty() ? "no input" : llvm::join(names, ", ");
}

static std::optional<Shape> parseShape(StringRef text) {
  SmallVector<StringRef> extents;
  text.split(extents, text.contains(',') ? ',' : 'x');
  Shape shape;
  for (StringRef extent : extents)
    if (extent.trim().getAsInteger(10, shape.emplace_back()) ||
        shape.back() <= 0)
      return std::nullopt;
  return shape;
}

/// Says why `input` cannot have `shape`, or nothing.
static std::string checkShape(Value input, ArrayRef<int64_t> shape) {
  auto type = dyn_cast<TensorType>(input.getType());
  if (!type)
    return "is not a tensor";
  // TFLite keeps the open dimensions beside the type, and TOSA in it.
  Shape signature(shape.size(), -1);
  if (type.hasStaticShape())
    signature = getSignature(input);
  else if (type.hasRank())
    signature = llvm::map_to_vector(type.getShape(), [](int64_t extent) {
      return ShapedType::isDynamic(extent) ? -1 : extent;
    });
  if (shape.size() != signature.size())
    return llvm::formatv("has rank {0}, not {1}", signature.size(),
                         shape.size());
  for (auto [axis, extent] : llvm::enumerate(signature))
    if (extent != -1 && extent != shape[axis])
      return llvm::formatv("is {0}, where dimension {1} is not open",
                           describeList(signature), axis);
  return isPossible(shape) ? "" : "would have too many elements";
}

static LogicalResult addShape(ModuleOp module, StringRef text,
                              unsigned &nextPosition, InputShapes &shapes) {
  auto error = [&] {
    return emitUsageError(module.getContext())
           << "--input-shape " << text << ": ";
  };
  size_t equals = text.rfind('=');
  bool isNamed = equals != StringRef::npos;
  std::optional<Shape> shape =
      parseShape(text.substr(isNamed ? equals + 1 : 0));
  if (!shape)
    return error() << "expected positive sizes, such as 1,96,96,3 or "
                      "NAME=1,96,96,3";
  SmallVector<BlockArgument> inputs;
  if (isNamed)
    inputs = findInputs(module, text.take_front(equals));
  else if (SmallVector<func::FuncOp> entries = getEntries(module);
           !entries.empty() && nextPosition < entries[0].getNumArguments())
    inputs.push_back(entries[0].getArgument(nextPosition++));
  if (inputs.empty())
    return error() << (isNamed ? "no input has that name"
                               : "there are more shapes than inputs")
                   << "; the model has " << listInputs(module);
  for (BlockArgument input : inputs) {
    if (std::string fault = checkShape(input, *shape); !fault.empty())
      return error() << describeInput(input) << ' ' << fault;
    if (!shapes.try_emplace(input, *shape).second)
      return error() << describeInput(input) << " is given a shape twice";
  }
  return success();
}

FailureOr<InputShapes> tfl::parseInputShapes(ModuleOp module,
                                             ArrayRef<std::string> options) {
  InputShapes shapes;
  unsigned nextPosition = 0;
  for (StringRef option : options)
    if (failed(addShape(module, option, nextPosition, shapes)))
      return failure();
  return shapes;
}

LogicalResult tfl::checkDefaultShape(BlockArgument input) {
  // A stored extent other than the placeholder shows that some tool has already
  // set the dimension.
  Shape signature = getSignature(input);
  for (auto [axis, open, stored] :
       llvm::zip(llvm::seq(signature.size()), signature, getStoredShape(input)))
    if (axis > 0 && open == -1 && stored == 1)
      return emitUsageError(input.getContext())
             << describeInput(input) << " is " << describeList(signature)
             << ", where dimension " << axis
             << " is open; give the whole shape with --input-shape";
  return success();
}
