//===- LSTM.cpp - UNIDIRECTIONAL_SEQUENCE_LSTM ----------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//
//
// The sequence is unrolled. The four gates share each convolution, and one
// convolution applies the input weights to every step.
//
//===----------------------------------------------------------------------===//

#include "Convolutions.h"
#include "Dialect/EthosU/Constants.h"
#include "Dialect/EthosU/LayerOps.h"
#include "Dialect/TFL/Tensors.h"
#include "Patterns.h"
#include "Support/Limits.h"

using namespace mlir;
using namespace ethosu;
using namespace ethosu::tfl;

using LSTMOp = UnidirectionalSequenceLSTMOp;

/// The scales of the gates before their function, and after it.
constexpr int gateExponent = -12;
constexpr double unitScale = 0x1p-15;

namespace {
/// In the order of the channels, which keeps the sigmoids together.
enum Gate { InputGate, ForgetGate, OutputGate, CellGate, NumGates };
using GateTensors = std::array<Value, NumGates>;

/// The weights of all the gates, for one of their two inputs.
struct Projection {
  Value weights;
  std::vector<hw::ChannelScale> channels;
  Output output = {16};
};

class Unroller {
public:
  Unroller(LSTMOp op, Lowering &lowering) : op(op), lowering(lowering) {}
  Value run();

private:
  bool checkOptions();
  Input getState(Value tensor, unsigned types, StringRef role);
  Projection getProjection(const Input &input, GateTensors weights,
                           GateTensors biases);
  Value project(const Input &input, const Projection &projection) {
    return lowering.conv(input, projection.weights, {}, projection.channels,
                         projection.output);
  }
  Value activate(Value input, int exponent, hw::Activation function);
  Value multiply(Value lhs, Value rhs, hw::Scale scale,
                 const Quantization &to) {
    return lowering.binary(BinaryKind::Mul, lhs, rhs, to.getOutput(), scale);
  }
  void step(Value fromInput, const Projection &recurrent);

  LSTMOp op;
  Lowering &lowering;
  int64_t batch = 0, units = 0;
  Input hidden, cell;
  /// The scales of the three products with a gate.
  hw::Scale forgetScale, inputScale, outputScale;
};
} // namespace

static bool isPresent(Value tensor) { return !isa<NoneType>(tensor.getType()); }

bool Unroller::checkOptions() {
  auto refuseAny = [&](ArrayRef<Value> tensors, StringRef what) {
    lowering.require(llvm::none_of(tensors, isPresent),
                     "it has {0}, which TFLite Micro lacks; train it without",
                     what);
  };
  refuseAny({op.getCellToInputWeights(), op.getCellToForgetWeights(),
             op.getCellToOutputWeights()},
            "peepholes");
  refuseAny({op.getProjectionWeights(), op.getProjectionBias()},
            "a projection");
  refuseAny(
      {op.getInputLayerNormCoefficients(), op.getForgetLayerNormCoefficients(),
       op.getCellLayerNormCoefficients(), op.getOutputLayerNormCoefficients()},
      "layer normalisation");
  lowering.require(isPresent(op.getInputToInputWeights()) &&
                       isPresent(op.getRecurrentToInputWeights()),
                   "it couples its input and forget gates, which TFLite Micro "
                   "cannot; give it an input gate");
  lowering.require(op.getFusedActivationFunction() == Activation::Tanh,
                   "its activation is {0}; make it TANH",
                   stringifyActivation(op.getFusedActivationFunction()));
  return lowering.requireRank(op.getInput(), 3, "input") &&
         lowering.requireRank(op, 3, "result");
}

Input Unroller::getState(Value tensor, unsigned types, StringRef role) {
  lowering.requireTypes(tensor, types, role);
  Quantization quantization = lowering.getQuantization(tensor, role);
  lowering.require(quantization.bits == 8 || quantization.zeroPoint == 0,
                   "its int16 {0} has the zero point {1}; quantise it "
                   "symmetrically",
                   role, quantization.zeroPoint);
  lowering.require(getTensorInfo(tensor).getIsVariable() &&
                       tensor.getDefiningOp() && tensor.hasOneUse(),
                   "its {0} is not a variable tensor of its own; give it one",
                   role);
  if (!lowering.requireValid(getNumElements(tensor) == batch * units,
                             "its {0} has {1} elements, not {2}", role,
                             getNumElements(tensor), batch * units))
    return {};
  return {quantization, createCast(lowering.getBuilder(), op.getLoc(), tensor,
                                   getSignlessType(tensor))};
}

Projection Unroller::getProjection(const Input &input, GateTensors weights,
                                   GateTensors biases) {
  int64_t depth = getShape(input.value).back();
  Projection projection;
  std::vector<int64_t> values;
  for (auto [tensor, bias] : llvm::zip_equal(weights, biases)) {
    Filter filter = getFilter(lowering, tensor, input, 0);
    lowering.require(filter.scales.size() == 1,
                     "its weights have a scale for each channel, which TFLite "
                     "Micro ignores; give each tensor one scale");
    lowering.require(!isPresent(bias) || lowering.isConstant(bias),
                     "its bias is not an integer constant; make it one");
    if (input.bits == 16 && isPresent(bias))
      lowering.requireTypes(bias, Int64, "bias");
    if (!lowering.requireValid(getShape(tensor) == ArrayRef({units, depth}),
                               "it has weights of shape {0}, not [{1}, {2}]",
                               describeList(getShape(tensor)), units, depth))
      return {};
    llvm::append_range(projection.channels,
                       getChannelScales(lowering, input, filter, {bias},
                                        std::ldexp(1.0f, gateExponent),
                                        projection.output));
    llvm::append_range(values, ConstantView::get(filter.weights.value)
                                   ->read<int64_t>(filter.weights.getFormat()));
  }
  projection.weights =
      lowering.constant({NumGates * units, 1, 1, depth}, 16, values);
  return projection;
}

/// Applies a built-in function to an input whose scale is `2^exponent`.
Value Unroller::activate(Value input, int exponent, hw::Activation function) {
  Output output = Output::getPlain(16);
  output.stage.activation = function;
  // The functions take units of 2^-12 / 3.
  int left = exponent - gateExponent;
  return lowering.identity(
      input, output, {3u << std::max(left, 0), uint32_t(std::max(-left, 0))});
}

void Unroller::step(Value fromInput, const Projection &recurrent) {
  Value sums = lowering.binary(BinaryKind::Add, fromInput,
                               project(hidden, recurrent), {16});
  auto select = [&](Value gates, Gate first, Gate last) {
    return lowering.slice(gates, 3, {first * units, (last + 1) * units});
  };
  Value sigmoids = activate(select(sums, InputGate, OutputGate), gateExponent,
                            hw::Activation::Sigmoid);
  auto getGate = [&](Gate gate) { return select(sigmoids, gate, gate); };
  Value candidate = activate(select(sums, CellGate, CellGate), gateExponent,
                             hw::Activation::Tanh);

  Value kept = multiply(getGate(ForgetGate), cell.value, forgetScale, cell);
  Value added = multiply(getGate(InputGate), candidate, inputScale, cell);
  Output clipped = {16};
  if (double clip = op.getCellClip(); clip > 0) {
    clipped.stage.max = std::min<double>(clip / cell.scale, INT16_MAX);
    clipped.stage.min = -*clipped.stage.max;
  }
  cell.value = lowering.binary(BinaryKind::Add, kept, added, clipped);
  // The kernel takes the cell's scale for the nearest power of two.
  Value squashed = activate(cell.value, std::lround(std::log2(cell.scale)),
                            hw::Activation::Tanh);
  hidden.value = multiply(getGate(OutputGate), squashed, outputScale, hidden);
}

Value Unroller::run() {
  if (!checkOptions())
    return {};
  Input input = lowering.getInput(op.getInput());
  SmallVector<int64_t> shape(getShape(input.value));
  unsigned timeAxis = op.getTimeMajor() ? 0 : 1;
  batch = shape[1 - timeAxis];
  units = getShape(op).back();
  hidden = getState(op.getInputActivationState(), getTypes(op.getInput()),
                    "hidden state");
  cell = getState(op.getInputCellState(), Int16, "cell state");
  if (!lowering.require(0x1p-30 < cell.scale && cell.scale <= 1,
                        "its cell state has the scale {0:E2}; make it a power "
                        "of two near 1/4096",
                        cell.scale))
    return {};
  std::array<Value, 2> variables{hidden.value, cell.value};
  for (Input *state : {&hidden, &cell})
    state->value = lowering.reshape(state->value, {1, 1, batch, units});
  input.value =
      lowering.reshape(input.value, {1, shape[0], shape[1], shape[2]});

  Value none = op.getProjectionBias();
  Projection forward =
      getProjection(input,
                    {op.getInputToInputWeights(), op.getInputToForgetWeights(),
                     op.getInputToOutputWeights(), op.getInputToCellWeights()},
                    {op.getInputGateBias(), op.getForgetGateBias(),
                     op.getOutputGateBias(), op.getCellBias()});
  Projection recurrent = getProjection(
      hidden,
      {op.getRecurrentToInputWeights(), op.getRecurrentToForgetWeights(),
       op.getRecurrentToOutputWeights(), op.getRecurrentToCellWeights()},
      {none, none, none, none});
  auto getProductScale = [&](double scale, const Quantization &to) {
    // One factor is a logistic, which is never negative.
    return lowering.getScale(unitScale * scale / to.scale, INT16_MAX << 15);
  };
  forgetScale = getProductScale(cell.scale, cell);
  inputScale = getProductScale(unitScale, cell);
  outputScale = getProductScale(unitScale, hidden);
  lowering.requireShape(op, {shape[0], shape[1], units});
  lowering.requireTypes(op, getTypes(op.getInput()), "result");

  constexpr int64_t opsInStep = 25,
                    mostSteps = limits::npuOperations / opsInStep;
  if (!lowering.require(shape[timeAxis] <= mostSteps,
                        "its {0} time steps are above the limit of {1}; feed "
                        "it shorter sequences",
                        shape[timeAxis], mostSteps))
    return {};

  Value fromInputs = project(input, forward);
  int64_t numSteps = std::exchange(shape[timeAxis], 1);
  shape.back() = units;
  SmallVector<Value> results;
  for (int64_t time = 0; time < numSteps; ++time) {
    Value fromInput =
        lowering.slice(fromInputs, 1 + timeAxis, {time, time + 1});
    step(lowering.reshape(fromInput, {1, 1, batch, NumGates * units}),
         recurrent);
    results.push_back(lowering.reshape(hidden.value, shape));
  }
  Value result = lowering.concat(results, timeAxis);
  for (auto [variable, state] :
       llvm::zip_equal(variables, std::array{hidden.value, cell.value}))
    StoreStateOp::create(lowering.getBuilder(), op.getLoc(),
                         lowering.reshape(state, getShape(variable)), variable);
  return result;
}

void tfl::populateLSTMPatterns(Patterns &patterns) {
  patterns.add<LSTMOp>(
      Signed,
      "Constant weights with one scale each; an int16 cell state; no peephole, "
      "projection, layer normalisation or coupled gates",
      [](LSTMOp op, Lowering &lowering) {
        return Unroller(op, lowering).run();
      });
}
