//===- TFLOps.td - Operations of the tfl dialect --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#ifndef ETHOSU_LIB_DIALECT_TFL_TFLOPS_TD
#define ETHOSU_LIB_DIALECT_TFL_TFLOPS_TD

include "Dialect/TFL/TFLOpBase.td"
include "mlir/IR/SymbolInterfaces.td"

//===----------------------------------------------------------------------===//
// Tensors that no operator produces
//===----------------------------------------------------------------------===//

def TFL_ConstOp : TFL_Op<"pseudo_const", [Pure]> {
  let summary = "A tensor with data";
  let description = [{
    `value` is a `dense` or `dense_resource` attribute of the stored integers or
    floats. A quantised element type follows `as`. Constants that name the same
    resource share a buffer in the file.

    ```mlir
    %0 = tfl.pseudo_const dense<[1, 2]> : tensor<2xi8> as !quant.uniform<i8:f32, 0.5>
    ```
  }];
  let arguments = (ins ElementsAttr:$value);
  let results = (outs TFL_Tensor:$output);
  let builders = [
    OpBuilder<(ins "::mlir::ElementsAttr":$value),
              [{ build($_builder, $_state, value.getType(), value); }]>,
    // Copies `bytes` into a new resource.
    OpBuilder<(ins "::mlir::RankedTensorType":$type,
                   "::llvm::ArrayRef<uint8_t>":$bytes)>
  ];
  let assemblyFormat =
      "$value `` custom<ConstantType>(ref($value), type($output)) attr-dict";
  let hasVerifier = 1;
}

def TFL_PlaceholderOp : TFL_Op<"placeholder"> {
  let summary = "A tensor with neither data nor a producer";
  let description = [{
    Memory that the runtime provides and its users write: the state of an LSTM,
    or the scratch area of an `ethos-u` operator.
  }];
  let results = (outs Res<TFL_Tensor, "", [MemAlloc]>:$output);
  let assemblyFormat = "attr-dict `:` type($output)";
}

def TFL_NoValueOp : TFL_Op<"no_value", [Pure]> {
  let summary = "An optional operand that is absent";
  let description = [{
    The file gives it as tensor -1 or, if it is `omitted` and no operand follows
    it, as a shorter list of inputs. Interpreters tell the two apart.
  }];
  let arguments = (ins UnitAttr:$omitted);
  let results = (outs NoneType:$output);
  let builders = [OpBuilder<(ins), [{
    build($_builder, $_state, $_builder.getNoneType());
  }]>];
  let assemblyFormat = "(`omitted` $omitted^)? attr-dict";
}

//===----------------------------------------------------------------------===//
// Operators that are not modelled
//===----------------------------------------------------------------------===//

def TFL_OpaqueOp : TFL_Op<"opaque", [TFL_InfersShapes, TFL_Evaluates]> {
  let summary = "Any other operator, builtin or custom";
  let description = [{
    `code` is the name of a builtin operator (its number, if it is newer than
    the schema) or, after `custom`, a custom code. `options` are the fields of
    the table that `tfl.options` names. The op may have any side effect.

    ```mlir
    %0 = tfl.opaque "CUMSUM"(%x, %axis)
        {options = {exclusive = true}, tfl.options = "CumsumOptions"}
        : (tensor<4xf32>, tensor<i32>) -> tensor<4xf32>
    %1 = tfl.opaque custom "Smooth"(%0) {custom_options = array<i8: 1, 4, 1>}
        : (tensor<4xf32>) -> tensor<4xf32>
    ```
  }];
  let arguments = (ins Variadic<TFL_TensorOrNone>:$inputs,
                       StrAttr:$code,
                       UnitAttr:$custom,
                       OptionalAttr<DictionaryAttr>:$options,
                       OptionalAttr<DenseI8ArrayAttr>:$custom_options);
  let results = (outs Variadic<TFL_TensorOrNone>:$outputs);
  let skipDefaultBuilders = 1;
  let builders = [
    // Builds a custom operator.
    OpBuilder<(ins "::mlir::TypeRange":$types, "::mlir::ValueRange":$inputs,
                   "::llvm::StringRef":$customCode,
                   "::llvm::ArrayRef<int8_t>":$customOptions)>
  ];
  let assemblyFormat = [{
    (`custom` $custom^)? $code `(` $inputs `)` attr-dict
    `:` functional-type($inputs, $outputs)
  }];
}

//===----------------------------------------------------------------------===//
// Convolutions, pools and matrix products
//===----------------------------------------------------------------------===//

defvar TFL_Window = (ins TFL_Padding:$padding,
                         TFL_Step:$stride_h, TFL_Step:$stride_w,
                         TFL_Activation:$fused_activation_function);

class TFL_ConvOp<string mnemonic, string brief, string table, dag options>
    : TFL_PureOp<mnemonic, brief, table> {
  let arguments = !con(
      (ins TFL_Tensor:$input, TFL_Tensor:$filter, TFL_TensorOrNone:$bias),
      TFL_Window,
      (ins TFL_Step:$dilation_h_factor, TFL_Step:$dilation_w_factor), options);
  let paddedInputs = 3;
}

def TFL_Conv2DOp : TFL_ConvOp<"conv_2d",
    "Convolves an NHWC input with an OHWI filter, in groups if I is less than C",
    "Conv2DOptions", (ins TFL_BiasType:$quantized_bias_type)>;

def TFL_DepthwiseConv2DOp : TFL_ConvOp<"depthwise_conv_2d",
    "Convolves each channel by itself, with a 1HWO filter",
    "DepthwiseConv2DOptions",
    (ins DefaultValuedAttr<TFL_Int, "1">:$depth_multiplier)>;

def TFL_TransposeConvOp : TFL_PureOp<"transpose_conv",
    "Scatters each input pixel through an OHWI filter", "TransposeConvOptions"> {
  let arguments = !con((ins TFL_Tensor:$output_shape, TFL_Tensor:$weights,
                            TFL_Tensor:$input, TFL_TensorOrNone:$bias),
                       TFL_Window, (ins TFL_BiasType:$quantized_bias_type));
  let paddedInputs = 4;
}

class TFL_PoolOp<string mnemonic, string brief>
    : TFL_OneInputOp<mnemonic, brief, "Pool2DOptions", !con(TFL_Window,
        (ins TFL_Positive:$filter_height, TFL_Positive:$filter_width))> {
  let shapeRule = [{in.slide(in.getShape(0, 4), getPadding(),
      {getFilterHeight(), getStrideH()}, {getFilterWidth(), getStrideW()})}];
}

def TFL_AveragePool2DOp : TFL_PoolOp<"average_pool_2d",
    "Averages each window, without its padding">;
def TFL_MaxPool2DOp : TFL_PoolOp<"max_pool_2d",
    "Takes the largest element of each window">;

def TFL_FullyConnectedOp : TFL_PureOp<"fully_connected",
    "Multiplies each row of the input by the transposed filter",
    "FullyConnectedOptions"> {
  let arguments = (ins
    TFL_Tensor:$input, TFL_Tensor:$filter, TFL_TensorOrNone:$bias,
    TFL_Activation:$fused_activation_function,
    DefaultValuedStrAttr<StrAttr, "DEFAULT">:$weights_format,
    TFL_Flag:$keep_num_dims,
    TFL_Flag:$asymmetric_quantize_inputs,
    TFL_BiasType:$quantized_bias_type,
    OptionalAttr<DenseI8ArrayAttr>:$quant_spec);
  let paddedInputs = 3;
}

def TFL_BatchMatMulOp : TFL_PureOp<"batch_matmul",
    "Multiplies matrices, broadcasting the leading axes", "BatchMatMulOptions"> {
  let arguments = (ins TFL_Tensor:$lhs, TFL_Tensor:$rhs, TFL_Flag:$adj_x,
                       TFL_Flag:$adj_y, TFL_Flag:$asymmetric_quantize_inputs);
}

//===----------------------------------------------------------------------===//
// Elementwise operators with two inputs, which broadcast
//===----------------------------------------------------------------------===//

defvar TFL_Fused = (ins TFL_Activation:$fused_activation_function);
defvar TFL_Additive =
    !con(TFL_Fused, (ins DefaultValuedAttr<BoolAttr, "true">:$pot_scale_int16));

let scalarRule = "a + b" in
def TFL_AddOp : TFL_BinaryOp<"add", "Adds", "AddOptions", TFL_Additive>;
let scalarRule = "a - b" in
def TFL_SubOp : TFL_BinaryOp<"sub", "Subtracts", "SubOptions", TFL_Additive>;
let scalarRule = "a * b" in
def TFL_MulOp : TFL_BinaryOp<"mul", "Multiplies", "MulOptions", TFL_Fused>;
let scalarRule = "a / b" in
def TFL_DivOp : TFL_BinaryOp<"div", "Divides", "DivOptions", TFL_Fused>;
let scalarRule = "std::floor(a / b)", evaluatesFloats = 0 in
def TFL_FloorDivOp : TFL_BinaryOp<"floor_div", "Divides, rounding down">;
let scalarRule = "a - std::floor(a / b) * b", evaluatesFloats = 0 in
def TFL_FloorModOp : TFL_BinaryOp<"floor_mod", "The remainder of `floor_div`">;
let scalarRule = "std::max(a, b)" in
def TFL_MaximumOp : TFL_BinaryOp<"maximum", "The larger of two elements">;
let scalarRule = "std::min(a, b)" in
def TFL_MinimumOp : TFL_BinaryOp<"minimum", "The smaller of two elements">;
def TFL_PowOp : TFL_BinaryOp<"pow", "Raises `lhs` to the power `rhs`">;
def TFL_SquaredDifferenceOp : TFL_BinaryOp<"squared_difference",
    "The square of `lhs - rhs`">;

def TFL_EqualOp : TFL_BinaryOp<"equal", "`lhs == rhs`">;
def TFL_NotEqualOp : TFL_BinaryOp<"not_equal", "`lhs != rhs`">;
def TFL_LessOp : TFL_BinaryOp<"less", "`lhs < rhs`">;
def TFL_LessEqualOp : TFL_BinaryOp<"less_equal", "`lhs <= rhs`">;
def TFL_GreaterOp : TFL_BinaryOp<"greater", "`lhs > rhs`">;
def TFL_GreaterEqualOp : TFL_BinaryOp<"greater_equal", "`lhs >= rhs`">;
def TFL_LogicalAndOp : TFL_BinaryOp<"logical_and", "Whether both are true">;
def TFL_LogicalOrOp : TFL_BinaryOp<"logical_or", "Whether either is true">;

def TFL_SelectOp : TFL_PureOp<"select",
    "`condition ? x : y`, where a vector of conditions goes along the first axis"> {
  let arguments = (ins TFL_Tensor:$condition, TFL_Tensor:$x, TFL_Tensor:$y);
  let hasShapeRule = 0;
}

def TFL_SelectV2Op : TFL_ElementwiseOp<"select_v2", "`condition ? x : y`",
    (ins TFL_Tensor:$condition, TFL_Tensor:$x, TFL_Tensor:$y)>;
def TFL_PReluOp : TFL_ElementwiseOp<"prelu",
    "Scales negative elements by a tensor",
    (ins TFL_Tensor:$input, TFL_Tensor:$alpha)>;

//===----------------------------------------------------------------------===//
// Elementwise operators with one input
//===----------------------------------------------------------------------===//

let scalarRule = "std::abs(a)" in
def TFL_AbsOp : TFL_UnaryOp<"abs", "The absolute value">;
let scalarRule = "std::ceil(a)" in
def TFL_CeilOp : TFL_UnaryOp<"ceil", "Rounds up">;
def TFL_CosOp : TFL_UnaryOp<"cos", "The cosine">;
def TFL_EluOp : TFL_UnaryOp<"elu", "`x` if it is positive, else `exp(x) - 1`">;
def TFL_ExpOp : TFL_UnaryOp<"exp", "The exponential">;
let scalarRule = "std::floor(a)" in
def TFL_FloorOp : TFL_UnaryOp<"floor", "Rounds down">;
def TFL_GeluOp : TFL_UnaryOp<"gelu", "The Gaussian error linear unit",
    "GeluOptions", (ins TFL_Flag:$approximate)>;
def TFL_HardSwishOp : TFL_UnaryOp<"hard_swish", "`x * relu6(x + 3) / 6`">;
def TFL_LeakyReluOp : TFL_UnaryOp<"leaky_relu", "Scales negative elements",
    "LeakyReluOptions", (ins TFL_Float:$alpha)>;
def TFL_LogOp : TFL_UnaryOp<"log", "The natural logarithm">;
def TFL_LogicalNotOp : TFL_UnaryOp<"logical_not", "Whether it is false">;
def TFL_LogisticOp : TFL_UnaryOp<"logistic", "`1 / (1 + exp(-x))`">;
let scalarRule = "-a" in
def TFL_NegOp : TFL_UnaryOp<"neg", "Negates">;
def TFL_ReluOp : TFL_UnaryOp<"relu", "Clamps below at 0">;
def TFL_Relu6Op : TFL_UnaryOp<"relu6", "Clamps to [0, 6]">;
def TFL_Relu0To1Op : TFL_UnaryOp<"relu_0_to_1", "Clamps to [0, 1]">;
def TFL_ReluN1To1Op : TFL_UnaryOp<"relu_n1_to_1", "Clamps to [-1, 1]">;
let scalarRule = "std::nearbyint(a)" in
def TFL_RoundOp : TFL_UnaryOp<"round", "Rounds to nearest, with ties to even">;
def TFL_RsqrtOp : TFL_UnaryOp<"rsqrt", "The reciprocal of the square root">;
def TFL_SignOp : TFL_UnaryOp<"sign", "-1, 0 or 1, by the sign">;
def TFL_SinOp : TFL_UnaryOp<"sin", "The sine">;
def TFL_SqrtOp : TFL_UnaryOp<"sqrt", "The square root">;
def TFL_SquareOp : TFL_UnaryOp<"square", "The square">;
def TFL_TanhOp : TFL_UnaryOp<"tanh", "The hyperbolic tangent">;
def TFL_ZerosLikeOp : TFL_UnaryOp<"zeros_like", "Zeros of the same shape">;

def TFL_QuantizeOp : TFL_UnaryOp<"quantize",
    "Converts floats or quantised values to the result's quantisation">;
def TFL_DequantizeOp : TFL_UnaryOp<"dequantize", "Converts to floats">;
let scalarRule = "a" in
def TFL_CastOp : TFL_UnaryOp<"cast", "Converts stored values, ignoring scales",
    "CastOptions", (ins OptionalAttr<StrAttr>:$in_data_type,
                        OptionalAttr<StrAttr>:$out_data_type)>;

//===----------------------------------------------------------------------===//
// Reductions and normalisations
//===----------------------------------------------------------------------===//

class TFL_ReduceOp<string mnemonic, string what, code step = "">
    : TFL_PureOp<mnemonic, what # " over the given axes", "ReducerOptions"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$axes, TFL_Flag:$keep_dims);
  let shapeRule = "in.reduce(getKeepDims())";
  let valueRule = !if(!empty(step), "",
                      "in.reduce(" # TFL_Lambda<step>.text # ")");
}

def TFL_MeanOp : TFL_ReduceOp<"mean", "The mean">;
def TFL_SumOp : TFL_ReduceOp<"sum", "The sum", "a + b">;
def TFL_ReduceAllOp : TFL_ReduceOp<"reduce_all", "The conjunction">;
def TFL_ReduceAnyOp : TFL_ReduceOp<"reduce_any", "The disjunction">;
def TFL_ReduceMaxOp : TFL_ReduceOp<"reduce_max", "The maximum", "std::max(a, b)">;
def TFL_ReduceMinOp : TFL_ReduceOp<"reduce_min", "The minimum", "std::min(a, b)">;
def TFL_ReduceProdOp : TFL_ReduceOp<"reduce_prod", "The product", "a * b">;

class TFL_ArgOp<string mnemonic, string what, string table> : TFL_PureOp<
    mnemonic, "The index of the first " # what # " along an axis", table> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$dim,
                       DefaultValuedStrAttr<StrAttr, "INT32">:$output_type);
  let shapeRule = "in.reduce(/*keepsAxes=*/false)";
}

def TFL_ArgMaxOp : TFL_ArgOp<"arg_max", "maximum", "ArgMaxOptions">;
def TFL_ArgMinOp : TFL_ArgOp<"arg_min", "minimum", "ArgMinOptions">;

def TFL_TopKV2Op : TFL_PureOp<"topk_v2",
    "The `k` largest elements along the last axis, and their indices"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$k);
  let results = (outs TFL_Tensor:$values, TFL_Tensor:$indices);
}

def TFL_SoftmaxOp : TFL_UnaryOp<"softmax",
    "Normalises `exp(beta * x)` along the last axis", "SoftmaxOptions",
    (ins TFL_Float:$beta)>;
def TFL_LogSoftmaxOp : TFL_UnaryOp<"log_softmax", "The logarithm of `softmax`">;
def TFL_L2NormalizationOp : TFL_UnaryOp<"l2_normalization",
    "Scales the last axis to unit length", "L2NormOptions", TFL_Fused>;

//===----------------------------------------------------------------------===//
// Shapes
//===----------------------------------------------------------------------===//

let hasEvaluator = 1 in
def TFL_ShapeOp : TFL_OneInputOp<"shape", "The extents of a tensor",
    "ShapeOptions", (ins DefaultValuedStrAttr<StrAttr, "INT32">:$out_type)>;

def TFL_ReshapeOp : TFL_PureOp<"reshape",
    "Gives the same elements another shape", "ReshapeOptions"> {
  let arguments = (ins TFL_Tensor:$input, TFL_TensorOrNone:$shape,
                       OptionalAttr<DenseI32ArrayAttr>:$new_shape);
  let paddedInputs = 2;
  let valueRule = "in.operands[0].elements";
}

let valueRule = "in.operands[0].elements" in
def TFL_SqueezeOp : TFL_OneInputOp<"squeeze", "Removes axes of extent 1",
    "SqueezeOptions", (ins OptionalAttr<DenseI32ArrayAttr>:$squeeze_dims)>;

def TFL_ExpandDimsOp : TFL_PureOp<"expand_dims", "Inserts an axis of extent 1"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$dim);
  let valueRule = "in.operands[0].elements";
}

//===----------------------------------------------------------------------===//
// Joining, splitting and selecting
//===----------------------------------------------------------------------===//

def TFL_ConcatenationOp : TFL_PureOp<"concatenation",
    "Joins tensors along an axis", "ConcatenationOptions"> {
  let arguments =
      !con((ins Variadic<TFL_Tensor>:$values, TFL_IntOrZero:$axis), TFL_Fused);
  let hasVerifier = 1;
  let valueRule = "in.join(getAxis())";
}

def TFL_PackOp : TFL_PureOp<"pack", "Stacks tensors along a new axis",
                            "PackOptions"> {
  let arguments = (ins Variadic<TFL_Tensor>:$values,
                       TFL_Positive:$values_count, TFL_IntOrZero:$axis);
  let hasVerifier = 1;
  let valueRule = "in.join(getAxis())";
}

let results = (outs Variadic<TFL_Tensor>:$outputs), hasVerifier = 1 in {
  let valueRule = "in.takePart(0)" in
  def TFL_UnpackOp : TFL_OneInputOp<"unpack",
      "Gives one tensor for each index of an axis", "UnpackOptions",
      (ins TFL_Positive:$num, TFL_IntOrZero:$axis)>;

  def TFL_SplitOp : TFL_PureOp<"split", "Cuts an axis into equal parts",
                               "SplitOptions"> {
    let arguments = (ins TFL_Tensor:$split_dim, TFL_Tensor:$value,
                         TFL_Positive:$num_splits);
    let valueRule = "in.takePart(1)";
  }

  def TFL_SplitVOp : TFL_PureOp<"split_v",
      "Cuts an axis into parts of the given sizes", "SplitVOptions"> {
    let arguments = (ins TFL_Tensor:$value, TFL_Tensor:$size_splits,
                         TFL_Tensor:$split_dim, TFL_Positive:$num_splits);
  }
}

def TFL_SliceOp : TFL_PureOp<"slice", "Takes a box"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$begin, TFL_Tensor:$size);
  let hasEvaluator = 1;
}

def TFL_StridedSliceOp : TFL_PureOp<"strided_slice",
    "Indexes each axis by a start, an end and a step", "StridedSliceOptions"> {
  let arguments = (ins
    TFL_Tensor:$input, TFL_Tensor:$begin, TFL_Tensor:$end, TFL_Tensor:$strides,
    TFL_IntOrZero:$begin_mask, TFL_IntOrZero:$end_mask,
    TFL_IntOrZero:$ellipsis_mask, TFL_IntOrZero:$new_axis_mask,
    TFL_IntOrZero:$shrink_axis_mask, TFL_Flag:$offset);
  let hasEvaluator = 1;
}

def TFL_GatherOp : TFL_PureOp<"gather", "Takes the given indices of an axis",
                              "GatherOptions"> {
  let arguments = (ins TFL_Tensor:$params, TFL_Tensor:$indices,
                       TFL_IntOrZero:$axis, TFL_IntOrZero:$batch_dims);
  let hasEvaluator = 1;
}

def TFL_GatherNdOp : TFL_PureOp<"gather_nd",
                                "Takes the given indices of the first axes"> {
  let arguments = (ins TFL_Tensor:$params, TFL_Tensor:$indices);
}

def TFL_ScatterNdOp : TFL_PureOp<"scatter_nd",
    "Adds slices to zeros, at the given indices of the first axes", "ScatterNdOptions"> {
  let arguments = (ins TFL_Tensor:$indices, TFL_Tensor:$updates, TFL_Tensor:$shape);
  let shapeRule = "in.getList(2)";
}

//===----------------------------------------------------------------------===//
// Padding, repeating and rearranging
//===----------------------------------------------------------------------===//

def TFL_PadOp : TFL_PureOp<"pad", "Surrounds a tensor with zeros"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$padding);
  let shapeRule = "in.pad()";
}

def TFL_PadV2Op : TFL_PureOp<"padv2", "Surrounds a tensor with a given value"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$padding,
                       TFL_TensorOrNone:$constant_values);
  let paddedInputs = 3;
  let shapeRule = "in.pad()";
}

def TFL_MirrorPadOp : TFL_PureOp<"mirror_pad",
    "Surrounds a tensor with its reflection", "MirrorPadOptions"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$pad, TFL_MirrorMode:$mode);
  let shapeRule = "in.pad()";
}

def TFL_TileOp : TFL_PureOp<"tile", "Repeats a tensor along each axis"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$multiples);
}

def TFL_BroadcastToOp : TFL_PureOp<"broadcast_to", "Repeats axes of extent 1"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$shape);
  let firstVersion = 2;
  let shapeRule = "in.broadcast(in.getShape(), in.getList(1))";
}

def TFL_TransposeOp : TFL_PureOp<"transpose", "Permutes the axes"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$perm);
}

def TFL_ReverseV2Op : TFL_PureOp<"reverse_v2", "Reverses the given axes"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$axis);
  let shapeRule = "in.getShape()";
}

def TFL_DepthToSpaceOp : TFL_OneInputOp<"depth_to_space",
    "Spreads channels over square blocks of pixels", "DepthToSpaceOptions",
    (ins TFL_Positive:$block_size)>;
def TFL_SpaceToDepthOp : TFL_OneInputOp<"space_to_depth",
    "Gathers square blocks of pixels into channels", "SpaceToDepthOptions",
    (ins TFL_Positive:$block_size)>;

def TFL_BatchToSpaceNdOp : TFL_PureOp<"batch_to_space_nd",
    "Interleaves batches into blocks of pixels, then crops"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$block_shape,
                       TFL_Tensor:$crops);
}

def TFL_SpaceToBatchNdOp : TFL_PureOp<"space_to_batch_nd",
    "Pads, then deals the pixels of each block out to batches"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$block_shape,
                       TFL_Tensor:$paddings);
}

class TFL_ResizeOp<string mnemonic, string how, string table>
    : TFL_PureOp<mnemonic, "Resizes an image by " # how, table> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$size,
                       TFL_Flag:$align_corners, TFL_Flag:$half_pixel_centers);
  let shapeRule = "in.resize()";
}

def TFL_ResizeBilinearOp : TFL_ResizeOp<"resize_bilinear",
    "interpolating", "ResizeBilinearOptions">;
def TFL_ResizeNearestNeighborOp : TFL_ResizeOp<"resize_nearest_neighbor",
    "copying pixels", "ResizeNearestNeighborOptions">;

//===----------------------------------------------------------------------===//
// State
//===----------------------------------------------------------------------===//

def TFL_SVDFOp : TFL_BuiltinOp<"svdf",
    "Filters the history of some features, which it updates in place",
    "SVDFOptions"> {
  let arguments = (ins TFL_Tensor:$input, TFL_Tensor:$feature_weights,
    TFL_Tensor:$time_weights, TFL_TensorOrNone:$bias, TFL_Tensor:$state,
    TFL_IntOrZero:$rank,
    TFL_Activation:$fused_activation_function,
    TFL_Flag:$asymmetric_quantize_inputs);
}

def TFL_UnidirectionalSequenceLSTMOp : TFL_BuiltinOp<
    "unidirectional_sequence_lstm",
    "Runs an LSTM over a sequence, updating its two states in place",
    "UnidirectionalSequenceLSTMOptions"> {
  let arguments = (ins
    TFL_Tensor:$input,
    TFL_TensorOrNone:$input_to_input_weights,
    TFL_Tensor:$input_to_forget_weights,
    TFL_Tensor:$input_to_cell_weights,
    TFL_Tensor:$input_to_output_weights,
    TFL_TensorOrNone:$recurrent_to_input_weights,
    TFL_Tensor:$recurrent_to_forget_weights,
    TFL_Tensor:$recurrent_to_cell_weights,
    TFL_Tensor:$recurrent_to_output_weights,
    TFL_TensorOrNone:$cell_to_input_weights,
    TFL_TensorOrNone:$cell_to_forget_weights,
    TFL_TensorOrNone:$cell_to_output_weights,
    TFL_TensorOrNone:$input_gate_bias,
    TFL_Tensor:$forget_gate_bias,
    TFL_Tensor:$cell_bias,
    TFL_Tensor:$output_gate_bias,
    TFL_TensorOrNone:$projection_weights,
    TFL_TensorOrNone:$projection_bias,
    TFL_Tensor:$input_activation_state,
    TFL_Tensor:$input_cell_state,
    TFL_TensorOrNone:$input_layer_norm_coefficients,
    TFL_TensorOrNone:$forget_layer_norm_coefficients,
    TFL_TensorOrNone:$cell_layer_norm_coefficients,
    TFL_TensorOrNone:$output_layer_norm_coefficients,
    TFL_Activation:$fused_activation_function,
    DefaultValuedAttr<TFL_Float, "0.0f">:$cell_clip,
    DefaultValuedAttr<TFL_Float, "0.0f">:$proj_clip,
    TFL_Flag:$time_major,
    TFL_Flag:$asymmetric_quantize_inputs,
    TFL_Flag:$diagonal_recurrent_tensors);
  let paddedInputs = 24;
  let hasShapeRule = 1;
}

def TFL_VarHandleOp : TFL_BuiltinOp<"var_handle",
    "Finds or creates the variable of a given name", "VarHandleOptions"> {
  let arguments = (ins OptionalAttr<StrAttr>:$container,
                       OptionalAttr<StrAttr>:$shared_name);
}

def TFL_ReadVariableOp : TFL_BuiltinOp<"read_variable",
                                        "Copies the value of a variable"> {
  let arguments = (ins TFL_Tensor:$resource_id);
}

def TFL_AssignVariableOp : TFL_BuiltinOp<"assign_variable",
                                          "Sets the value of a variable"> {
  let arguments = (ins TFL_Tensor:$resource_id, TFL_Tensor:$value);
  let results = (outs);
}

//===----------------------------------------------------------------------===//
// Control flow
//===----------------------------------------------------------------------===//

class TFL_ControlOp<string mnemonic, string brief, string table>
    : TFL_BuiltinOp<mnemonic, brief, table,
                     [DeclareOpInterfaceMethods<SymbolUserOpInterface>]> {
  let results = (outs Variadic<TFL_Tensor>:$outputs);
}

def TFL_CallOnceOp : TFL_ControlOp<"call_once",
    "Calls a subgraph during the first inference only", "CallOnceOptions"> {
  let arguments = (ins FlatSymbolRefAttr:$init_subgraph);
  let results = (outs);
}

def TFL_IfOp : TFL_ControlOp<"if", "Calls one of two subgraphs", "IfOptions"> {
  let arguments = (ins TFL_Tensor:$cond, Variadic<TFL_Tensor>:$inputs,
                       FlatSymbolRefAttr:$then_subgraph,
                       FlatSymbolRefAttr:$else_subgraph);
}

def TFL_WhileOp : TFL_ControlOp<"while",
    "Calls one subgraph for as long as another returns true", "WhileOptions"> {
  let arguments = (ins Variadic<TFL_Tensor>:$inputs,
                       FlatSymbolRefAttr:$cond_subgraph,
                       FlatSymbolRefAttr:$body_subgraph);
}

#endif // ETHOSU_LIB_DIALECT_TFL_TFLOPS_TD
