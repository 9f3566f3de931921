//===- Signatures.cpp - A model's named entry points ----------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Signatures.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tflite;
using tfl::TFLDialect;

namespace {
/// Matches the entries on one side of a signature with that edge of its
/// subgraph.
class PortMatcher {
public:
  PortMatcher(const SubGraph &subgraph, ArrayRef<const TensorMap *> maps,
              bool isInput)
      : subgraph(subgraph), maps(maps), isInput(isInput),
        edge(toArrayRef(isInput ? subgraph.inputs() : subgraph.outputs())),
        positions(maps.size()) {}

  /// `signature` is for the warnings.
  SmallVector<tfl::PortAttr> getPorts(Location loc, StringAttr signature) &&;

private:
  /// Null if there is no such tensor.
  const Tensor *getTensor(uint32_t index) const {
    return index < flatbuffers::VectorLength(subgraph.tensors())
               ? subgraph.tensors()->Get(index)
               : nullptr;
  }
  StringRef getName(uint32_t index) const {
    const Tensor *tensor = getTensor(index);
    return tensor ? toStringRef(tensor->name()) : "";
  }
  bool isOneOperatorApart(int32_t inner, int32_t outer) const;
  bool haveSameShape(int32_t a, int32_t b) const;
  /// Gives each unmatched entry the first free tensor of the edge that `fits`.
  void match(function_ref<bool(const TensorMap &, int32_t)> fits);
  void repair();

  const SubGraph &subgraph;
  ArrayRef<const TensorMap *> maps;
  bool isInput;
  ArrayRef<int32_t> edge;
  /// For each entry, its place in `edge`.
  SmallVector<std::optional<unsigned>> positions;
  /// The places in `edge` whose tensors no entry names yet.
  SmallVector<unsigned> unnamed;
};
} // namespace

bool PortMatcher::isOneOperatorApart(int32_t inner, int32_t outer) const {
  return llvm::any_of(toVector(subgraph.operators()), [&](const Operator *op) {
    return toArrayRef(op->inputs()) == ArrayRef(isInput ? outer : inner) &&
           toArrayRef(op->outputs()) == ArrayRef(isInput ? inner : outer);
  });
}

bool PortMatcher::haveSameShape(int32_t a, int32_t b) const {
  return getTensor(a) &&
         toArrayRef(getTensor(a)->shape()) == toArrayRef(getTensor(b)->shape());
}

void PortMatcher::match(function_ref<bool(const TensorMap &, int32_t)> fits) {
  for (auto [map, position] : llvm::zip_equal(maps, positions)) {
    if (position)
      continue;
    auto *found = llvm::find_if(
        unnamed, [&](unsigned place) { return fits(*map, edge[place]); });
    if (found == unnamed.end())
      continue;
    position = *found;
    unnamed.erase(found);
  }
}

/// Goes from the surest sign to the weakest.
void PortMatcher::repair() {
  match([&](const TensorMap &map, int32_t tensor) {
    return isOneOperatorApart(map.tensor_index(), tensor);
  });
  // The converter keeps a tensor's name, or adds the new type to it.
  match([&](const TensorMap &map, int32_t tensor) {
    StringRef old = getName(map.tensor_index()), name = getName(tensor);
    return name == toStringRef(map.name()) ||
           (!old.empty() && name.consume_front(old) &&
            llvm::is_contained({"", "_int8", "_uint8", "_int16"}, name));
  });
  match([&](const TensorMap &map, int32_t tensor) {
    return haveSameShape(map.tensor_index(), tensor);
  });
  if (llvm::count(positions, std::nullopt) == std::ssize(unnamed))
    match([](const TensorMap &, int32_t) { return true; });
}

SmallVector<tfl::PortAttr> PortMatcher::getPorts(Location loc,
                                                 StringAttr signature) && {
  DenseSet<int32_t> named;
  for (auto [map, position] : llvm::zip_equal(maps, positions)) {
    named.insert(map->tensor_index());
    if (const auto *found = llvm::find(edge, int32_t(map->tensor_index()));
        found != edge.end())
      position = found - edge.begin();
  }
  for (auto [place, tensor] : llvm::enumerate(edge))
    if (named.insert(tensor).second)
      unnamed.push_back(place);
  repair();

  Builder builder(loc.getContext());
  StringRef role = isInput ? "input" : "output";
  SmallVector<tfl::PortAttr> ports;
  for (auto [map, position] : llvm::zip_equal(maps, positions)) {
    StringRef name = toStringRef(map->name());
    if (position && edge[*position] != int32_t(map->tensor_index()))
      emitWarning(loc) << "signature '" << signature.getValue() << "' gives '"
                       << name << "' a tensor that is no " << role
                       << " of the model; it now names " << role << " "
                       << *position << ", '" << getName(edge[*position]) << "'";
    ports.push_back(builder.getAttr<tfl::PortAttr>(
        builder.getStringAttr(name), position,
        position ? nullptr
                 : builder.getStringAttr(getName(map->tensor_index()))));
  }
  return ports;
}

LogicalResult tflite::importSignatures(const Source &source, const Model &model,
                                       ModuleOp module,
                                       bool forgivesMissingTensors,
                                       EmitError emitError) {
  Builder builder(source.context);
  SmallVector<Attribute> signatures;
  for (const SignatureDef *signature : toVector(model.signature_defs())) {
    StringAttr key =
        builder.getStringAttr(toStringRef(signature->signature_key()));
    auto error = [&] { return emitError() << "signature " << key << ": "; };
    size_t index = signature->subgraph_index();
    if (failed(checkIndex(index, source.subgraphs.size(), "subgraph", error)))
      return failure();
    const SubGraph &subgraph = *source.subgraphs[index];
    std::vector<const TensorMap *> inputs = toVector(signature->inputs()),
                                   outputs = toVector(signature->outputs());
    for (const TensorMap *map :
         llvm::concat<const TensorMap *>(inputs, outputs))
      if (!forgivesMissingTensors &&
          failed(checkIndex(map->tensor_index(),
                            flatbuffers::VectorLength(subgraph.tensors()),
                            "tensor", error)))
        return failure();
    auto inputPorts = PortMatcher(subgraph, inputs, /*isInput=*/true)
                          .getPorts(module.getLoc(), key);
    auto outputPorts = PortMatcher(subgraph, outputs, /*isInput=*/false)
                           .getPorts(module.getLoc(), key);
    signatures.push_back(tfl::SignatureAttr::get(
        source.context, key, source.getSymbol(index), inputPorts, outputPorts));
  }
  if (!signatures.empty())
    module->setAttr(TFLDialect::signaturesAttrName,
                    builder.getArrayAttr(signatures));
  return success();
}

void tflite::dropInnerPorts(ModuleOp module) {
  auto list = module->getAttrOfType<ArrayAttr>(TFLDialect::signaturesAttrName);
  if (!list)
    return;
  SmallVector<Attribute> signatures;
  for (auto signature : list.getAsRange<tfl::SignatureAttr>()) {
    auto keepEdges = [&](ArrayRef<tfl::PortAttr> ports, StringRef role) {
      SmallVector<tfl::PortAttr> kept;
      for (tfl::PortAttr port : ports) {
        if (port.getPosition())
          kept.push_back(port);
        else
          emitWarning(module.getLoc())
              << "signature '" << signature.getKey().getValue() << "' gives '"
              << port.getName().getValue() << "' a tensor that is no " << role
              << " of the model; that entry is left out";
      }
      return kept;
    };
    auto inputs = keepEdges(signature.getInputs(), "input");
    auto outputs = keepEdges(signature.getOutputs(), "output");
    signatures.push_back(
        tfl::SignatureAttr::get(module.getContext(), signature.getKey(),
                                signature.getSubgraph(), inputs, outputs));
  }
  module->setAttr(TFLDialect::signaturesAttrName,
                  ArrayAttr::get(module.getContext(), signatures));
}
