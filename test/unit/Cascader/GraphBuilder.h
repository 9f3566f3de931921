//===- GraphBuilder.h - Graphs for tests ----------------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_TEST_UNIT_CASCADER_GRAPHBUILDER_H
#define ETHOSU_TEST_UNIT_CASCADER_GRAPHBUILDER_H

#include "Backend/U55/Model/U55Kernels.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

namespace ethosu::cascader::test {

/// The U55's kernels, with weights that do not compress.
class PlainKernels : public u55::U55Kernels {
public:
  using U55Kernels::U55Kernels;

  std::vector<EncodedSize>
  sizeWeights(llvm::ArrayRef<WeightSlice> slices) const override {
    std::vector<EncodedSize> sizes;
    for (const WeightSlice &slice : slices) {
      auto getBytes = [&](int64_t each) -> int64_t {
        return llvm::alignTo(each * slice.channels.size(), alignment);
      };
      sizes.push_back({getBytes(filterSizes[slice.kernel]), getBytes(10)});
    }
    return sizes;
  }

  /// For each kernel, the weights of one output channel.
  std::vector<int64_t> filterSizes;
};

/// Builds graphs of 8-bit tensors. An Access stands for a value.
class GraphBuilder {
public:
  using Kind = u55::OperationKind;

  explicit GraphBuilder(const hw::System &system =
                            llvm::cantFail(hw::System::get("ethos-u55-32")))
      : kernels(system) {}

  Access addInput(hw::Shape shape) {
    Access input = addTensor(shape);
    graph.parts.front().outputs.push_back(getWhole(input));
    return input;
  }

  /// A dense tensor that nothing has written yet.
  Access addTensor(hw::Shape shape) {
    graph.tensors.push_back({shape.getNumElements()});
    return {static_cast<unsigned>(graph.tensors.size() - 1),
            shape,
            1,
            0,
            shape.width * shape.depth,
            shape.depth};
  }

  /// The `count` positions from `first` along one axis.
  static Access slice(Access value, unsigned axis, int64_t first,
                      int64_t count) {
    value.offset += first * hw::Shape{value.strideY, value.strideX, 1}[axis];
    value.shape[axis] = count;
    return value;
  }

  /// A window of `kernel` rows, padded at both ends, that writes `output`.
  Access addPart(Kind kind, llvm::ArrayRef<Access> inputs, const Access &output,
                 int64_t kernel = 1, int64_t stride = 1) {
    Part part{kernels.add({{.kind = kind, .window = {kernel, 1, stride}}})};
    kernels.filterSizes.push_back(
        kernel * (kind == Kind::Conv ? inputs.front().shape.depth : 1));
    llvm::append_range(part.inputs, llvm::map_range(inputs, withIdentity));
    part.outputs = {withIdentity(output)};
    Access &ifm = part.inputs.front();
    ifm.propagator[0] = {ifm.shape.height, stride, kernel, -(kernel / 2)};
    if (kind == Kind::Conv)
      ifm.propagator[2] = hw::AxisPropagator::getWhole(ifm.shape.depth);
    graph.parts.push_back(std::move(part));
    return output;
  }

  Access addWindow(Kind kind, const Access &input, int64_t depth,
                   int64_t kernel, int64_t stride = 1) {
    hw::Shape shape{(input.shape.height + stride - 1) / stride,
                    input.shape.width, depth};
    return addPart(kind, input, addTensor(shape), kernel, stride);
  }

  void addHostPart(llvm::ArrayRef<Access> inputs,
                   llvm::ArrayRef<Access> outputs = {}) {
    Part &part = graph.parts.emplace_back();
    for (const Access &input : inputs)
      part.inputs.push_back(getWhole(input));
    for (const Access &output : outputs)
      part.outputs.push_back(getWhole(output));
  }

  Graph finish(llvm::ArrayRef<Access> outputs) {
    addHostPart(outputs);
    graph.finalize();
    return std::move(graph);
  }

  PlainKernels kernels;

private:
  Access getWhole(const Access &value) const {
    return Access::getWhole(value.tensor, graph.tensors[value.tensor].bytes);
  }
  static Access withIdentity(Access access) {
    for (auto [axis, along] : llvm::enumerate(access.propagator))
      along = hw::AxisPropagator::getIdentity(access.shape[axis]);
    return access;
  }

  Graph graph{{}, {Part()}};
};

} // namespace ethosu::cascader::test

#endif // ETHOSU_TEST_UNIT_CASCADER_GRAPHBUILDER_H
