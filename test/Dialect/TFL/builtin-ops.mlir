// Every builtin op, with each option at a value other than its default, comes
// back the same from its text and from a TFLite file.

// RUN: ethosu-opt %s > %t.mlir
// RUN: ethosu-opt %t.mlir --mlir-print-op-generic | ethosu-opt | diff - %t.mlir
// RUN: ethosu-translate --export-tflite %s | ethosu-translate --import-tflite | ethosu-opt | diff - %t.mlir

!x = tensor<4xf32>
!i = tensor<1xi32>
!r = tensor<!tfl.resource>

func.func @main(%x: !x, %i: !i) {
  %conv_2d = tfl.conv_2d %x, %x, %x {dilation_h_factor = 4 : i32, dilation_w_factor = 5 : i32, fused_activation_function = "RELU6", padding = "VALID", quantized_bias_type = "INT64", stride_h = 2 : i32, stride_w = 3 : i32} : (!x, !x, !x) -> !x
  %none = tfl.no_value
  %depthwise_conv_2d = tfl.depthwise_conv_2d %x, %x, %none {depth_multiplier = 2 : i32, dilation_h_factor = 4 : i32, dilation_w_factor = 5 : i32, fused_activation_function = "RELU6", padding = "VALID", stride_h = 2 : i32, stride_w = 3 : i32} : (!x, !x, none) -> !x
  %transpose_conv = tfl.transpose_conv %i, %x, %x, %none {fused_activation_function = "RELU6", padding = "VALID", quantized_bias_type = "INT64", stride_h = 2 : i32, stride_w = 3 : i32} : (!i, !x, !x, none) -> !x
  %average_pool_2d = tfl.average_pool_2d %x {filter_height = 6 : i32, filter_width = 7 : i32, fused_activation_function = "RELU6", padding = "VALID", stride_h = 2 : i32, stride_w = 3 : i32} : (!x) -> !x
  %max_pool_2d = tfl.max_pool_2d %x {filter_height = 6 : i32, filter_width = 7 : i32, fused_activation_function = "RELU6", padding = "VALID", stride_h = 2 : i32, stride_w = 3 : i32} : (!x) -> !x
  %fully_connected = tfl.fully_connected %x, %x, %none {asymmetric_quantize_inputs = true, fused_activation_function = "RELU6", keep_num_dims = true, quant_spec = array<i8: 1>, quantized_bias_type = "INT64", weights_format = "SHUFFLED4x16INT8"} : (!x, !x, none) -> !x
  %batch_matmul = tfl.batch_matmul %x, %x {adj_x = true, adj_y = true, asymmetric_quantize_inputs = true} : (!x, !x) -> !x

  %add = tfl.add %x, %x {fused_activation_function = "RELU6", pot_scale_int16 = false} : (!x, !x) -> !x
  %sub = tfl.sub %x, %x {fused_activation_function = "RELU6", pot_scale_int16 = false} : (!x, !x) -> !x
  %mul = tfl.mul %x, %x {fused_activation_function = "RELU6"} : (!x, !x) -> !x
  %div = tfl.div %x, %x {fused_activation_function = "RELU6"} : (!x, !x) -> !x
  %floor_div = tfl.floor_div %x, %x : (!x, !x) -> !x
  %floor_mod = tfl.floor_mod %x, %x : (!x, !x) -> !x
  %maximum = tfl.maximum %x, %x : (!x, !x) -> !x
  %minimum = tfl.minimum %x, %x : (!x, !x) -> !x
  %pow = tfl.pow %x, %x : (!x, !x) -> !x
  %squared_difference = tfl.squared_difference %x, %x : (!x, !x) -> !x
  %equal = tfl.equal %x, %x : (!x, !x) -> !x
  %not_equal = tfl.not_equal %x, %x : (!x, !x) -> !x
  %less = tfl.less %x, %x : (!x, !x) -> !x
  %less_equal = tfl.less_equal %x, %x : (!x, !x) -> !x
  %greater = tfl.greater %x, %x : (!x, !x) -> !x
  %greater_equal = tfl.greater_equal %x, %x : (!x, !x) -> !x
  %logical_and = tfl.logical_and %x, %x : (!x, !x) -> !x
  %logical_or = tfl.logical_or %x, %x : (!x, !x) -> !x
  %gather_nd = tfl.gather_nd %x, %x : (!x, !x) -> !x
  %select_v2 = tfl.select_v2 %x, %x, %x : (!x, !x, !x) -> !x
  %prelu = tfl.prelu %x, %x : (!x, !x) -> !x

  %logical_not = tfl.logical_not %x : (!x) -> !x
  %zeros_like = tfl.zeros_like %x : (!x) -> !x
  %abs = tfl.abs %x : (!x) -> !x
  %ceil = tfl.ceil %x : (!x) -> !x
  %cos = tfl.cos %x : (!x) -> !x
  %elu = tfl.elu %x : (!x) -> !x
  %exp = tfl.exp %x : (!x) -> !x
  %floor = tfl.floor %x : (!x) -> !x
  %hard_swish = tfl.hard_swish %x : (!x) -> !x
  %log = tfl.log %x : (!x) -> !x
  %logistic = tfl.logistic %x : (!x) -> !x
  %neg = tfl.neg %x : (!x) -> !x
  %relu = tfl.relu %x : (!x) -> !x
  %relu6 = tfl.relu6 %x : (!x) -> !x
  %relu_0_to_1 = tfl.relu_0_to_1 %x : (!x) -> !x
  %relu_n1_to_1 = tfl.relu_n1_to_1 %x : (!x) -> !x
  %round = tfl.round %x : (!x) -> !x
  %rsqrt = tfl.rsqrt %x : (!x) -> !x
  %sign = tfl.sign %x : (!x) -> !x
  %sin = tfl.sin %x : (!x) -> !x
  %sqrt = tfl.sqrt %x : (!x) -> !x
  %square = tfl.square %x : (!x) -> !x
  %tanh = tfl.tanh %x : (!x) -> !x
  %quantize = tfl.quantize %x : (!x) -> !x
  %dequantize = tfl.dequantize %x : (!x) -> !x
  %gelu = tfl.gelu %x {approximate = true} : (!x) -> !x
  %leaky_relu = tfl.leaky_relu %x {alpha = 2.500000e-01 : f32} : (!x) -> !x
  %cast = tfl.cast %x {in_data_type = "FLOAT32", out_data_type = "INT8"} : (!x) -> !x

  %mean = tfl.mean %x, %i {keep_dims = true} : (!x, !i) -> !x
  %sum = tfl.sum %x, %i {keep_dims = true} : (!x, !i) -> !x
  %reduce_all = tfl.reduce_all %x, %i {keep_dims = true} : (!x, !i) -> !x
  %reduce_any = tfl.reduce_any %x, %i {keep_dims = true} : (!x, !i) -> !x
  %reduce_max = tfl.reduce_max %x, %i {keep_dims = true} : (!x, !i) -> !x
  %reduce_min = tfl.reduce_min %x, %i {keep_dims = true} : (!x, !i) -> !x
  %reduce_prod = tfl.reduce_prod %x, %i {keep_dims = true} : (!x, !i) -> !x
  %arg_max = tfl.arg_max %x, %i {output_type = "INT64"} : (!x, !i) -> !x
  %arg_min = tfl.arg_min %x, %i {output_type = "INT64"} : (!x, !i) -> !x
  %softmax = tfl.softmax %x {beta = 2.000000e+00 : f32} : (!x) -> !x
  %log_softmax = tfl.log_softmax %x : (!x) -> !x
  %l2_normalization = tfl.l2_normalization %x {fused_activation_function = "RELU6"} : (!x) -> !x

  %shape = tfl.shape %x {out_type = "INT64"} : (!x) -> !x
  %reshape = tfl.reshape %x, %i {new_shape = array<i32: -1>} : (!x, !i) -> !x
  %squeeze = tfl.squeeze %x {squeeze_dims = array<i32: 0>} : (!x) -> !x
  %expand_dims = tfl.expand_dims %x, %i : (!x, !i) -> !x
  %concatenation = tfl.concatenation %x, %x {axis = -1 : i32, fused_activation_function = "RELU6"} : (!x, !x) -> !x
  %pack = tfl.pack %x, %x {axis = 1 : i32, values_count = 2 : i32} : (!x, !x) -> !x
  %unpack:2 = tfl.unpack %x {axis = 1 : i32, num = 2 : i32} : (!x) -> (!x, !x)
  %split:2 = tfl.split %i, %x {num_splits = 2 : i32} : (!i, !x) -> (!x, !x)
  %split_v:2 = tfl.split_v %x, %i, %i {num_splits = 2 : i32} : (!x, !i, !i) -> (!x, !x)
  %slice = tfl.slice %x, %i, %i : (!x, !i, !i) -> !x
  %strided_slice = tfl.strided_slice %x, %i, %i, %i {begin_mask = 1 : i32, ellipsis_mask = 2 : i32, end_mask = 3 : i32, new_axis_mask = 4 : i32, offset = true, shrink_axis_mask = 5 : i32} : (!x, !i, !i, !i) -> !x
  %gather = tfl.gather %x, %i {axis = 1 : i32, batch_dims = 1 : i32} : (!x, !i) -> !x

  %pad = tfl.pad %x, %i : (!x, !i) -> !x
  %padv2 = tfl.padv2 %x, %i, %x : (!x, !i, !x) -> !x
  %mirror_pad = tfl.mirror_pad %x, %i {mode = "SYMMETRIC"} : (!x, !i) -> !x
  %tile = tfl.tile %x, %i : (!x, !i) -> !x
  %broadcast_to = tfl.broadcast_to %x, %i : (!x, !i) -> !x
  %transpose = tfl.transpose %x, %i : (!x, !i) -> !x
  %reverse_v2 = tfl.reverse_v2 %x, %i : (!x, !i) -> !x
  %depth_to_space = tfl.depth_to_space %x {block_size = 2 : i32} : (!x) -> !x
  %space_to_depth = tfl.space_to_depth %x {block_size = 2 : i32} : (!x) -> !x
  %batch_to_space_nd = tfl.batch_to_space_nd %x, %i, %i : (!x, !i, !i) -> !x
  %space_to_batch_nd = tfl.space_to_batch_nd %x, %i, %i : (!x, !i, !i) -> !x
  %resize_bilinear = tfl.resize_bilinear %x, %i {align_corners = true, half_pixel_centers = true} : (!x, !i) -> !x
  %resize_nearest_neighbor = tfl.resize_nearest_neighbor %x, %i {align_corners = true, half_pixel_centers = true} : (!x, !i) -> !x

  %unidirectional_sequence_lstm = tfl.unidirectional_sequence_lstm %x, %x, %x, %x, %x, %x, %x, %x, %x, %none, %none, %none, %x, %x, %x, %x, %none, %none, %x, %x, %none, %none, %none, %none {asymmetric_quantize_inputs = true, cell_clip = 1.000000e+01 : f32, diagonal_recurrent_tensors = true, fused_activation_function = "RELU6", proj_clip = 5.000000e-01 : f32, time_major = true} : (!x, !x, !x, !x, !x, !x, !x, !x, !x, none, none, none, !x, !x, !x, !x, none, none, !x, !x, none, none, none, none) -> !x
  %r = tfl.var_handle {container = "c", shared_name = "n"} : () -> !r
  %read_variable = tfl.read_variable %r : (!r) -> !x
  tfl.assign_variable %r, %x : (!r, !x) -> ()
  tfl.call_once {init_subgraph = @subgraph1} : () -> ()
  %if = tfl.if %i, %x {else_subgraph = @subgraph2, then_subgraph = @subgraph3} : (!i, !x) -> !x
  %while = tfl.while %x {body_subgraph = @subgraph3, cond_subgraph = @subgraph2} : (!x) -> !x
  return
}

func.func @subgraph1() {
  return
}

func.func @subgraph2(%x: !x) -> !x {
  return %x : !x
}

func.func @subgraph3(%x: !x) -> !x {
  return %x : !x
}
