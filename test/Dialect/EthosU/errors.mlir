// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

func.func @dynamic_shape(%x: tensor<?xi8>) {
  // expected-error @+1 {{must be non-empty static tensor}}
  %0 = ethosu.identity %x : (tensor<?xi8>) -> tensor<?xi8>
  return
}

// -----

func.func @empty_tensor(%x: tensor<0xi8>) {
  // expected-error @+1 {{must be non-empty static tensor}}
  %0 = ethosu.identity %x : (tensor<0xi8>) -> tensor<0xi8>
  return
}

// -----

func.func @computed_weights(%x: tensor<1x2x2x4xi8>, %y: tensor<2x1x1x4xi8>) {
  // expected-error @+1 {{needs weights that are a view of a constant}}
  %0 = ethosu.conv2d %x, %y : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @convolution_of_rank_three(%x: tensor<2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @+1 {{needs operands of rank 4, unlike 'tensor<2x2x4xi8>'}}
  %0 = ethosu.conv2d %x, %w : (tensor<2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<2x2x2xi8>
  return
}

// -----

func.func @uneven_groups(%x: tensor<1x2x2x12xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @+1 {{cannot share 12 input channels among 2 filters of depth 4}}
  %0 = ethosu.conv2d %x, %w : (tensor<1x2x2x12xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @deep_depthwise_weights(%x: tensor<1x2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @+1 {{needs weights of shape OxHxWx1, with O a multiple of 4}}
  %0 = ethosu.depthwise_conv2d %x, %w : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @too_many_biases(%x: tensor<1x2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @+1 {{has 3 values of 'bias' for 2 channels}}
  %0 = ethosu.conv2d %x, %w bias [1, 2, 3] : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @channel_multiplier_beyond_int32(%x: tensor<1x2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @+1 {{has the multiplier 2147483648, outside 0..2147483647}}
  %0 = ethosu.conv2d %x, %w multiplier [2147483648] : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @channel_shift_of_64(%x: tensor<1x2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @+1 {{has the shift 64, outside 0..63}}
  %0 = ethosu.conv2d %x, %w shift [64] : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @wrong_result_shape(%x: tensor<1x2x2x4xi8>) {
  // expected-error @+1 {{must have the result type 'tensor<1x1x1x4xi8>'}}
  %0 = ethosu.pooling max %x kernel [2, 2] : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  return
}

// -----

func.func @window_larger_than_input(%x: tensor<1x2x2x4xi8>) {
  // expected-error @+1 {{has a window of 3 over a padded input of 2}}
  %0 = ethosu.pooling max %x kernel [3, 1] : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  return
}

// -----

func.func @window_in_padding(%x: tensor<1x2x2x4xi8>) {
  // expected-error @+1 {{has a window that lies wholly in the padding}}
  %0 = ethosu.pooling average %x pad [1, 0, 0, 0] : (tensor<1x2x2x4xi8>) -> tensor<1x3x2x4xi8>
  return
}

// -----

func.func @scaled_max_pool(%x: tensor<1x2x2x4xi8>) {
  // expected-error @+1 {{takes a scale only for a sum}}
  %0 = ethosu.pooling max %x scale <1, 1> : (tensor<1x2x2x4xi8>) -> tensor<1x2x2x4xi8>
  return
}

// -----

func.func @pool_of_32_bits(%x: tensor<1x2x2x4xi32>) {
  // expected-error @+1 {{takes a 32-bit input only for 'channel_sum'}}
  %0 = ethosu.pooling sum %x : (tensor<1x2x2x4xi32>) -> tensor<1x2x2x4xi32>
  return
}

// -----

func.func @channel_sum_with_window(%x: tensor<1x2x2x4xi8>) {
  // expected-error @+1 {{takes no window for 'channel_sum'}}
  %0 = ethosu.pooling channel_sum %x kernel [2, 2] : (tensor<1x2x2x4xi8>) -> tensor<1x1x1x1xi8>
  return
}

// -----

func.func @no_broadcast(%x: tensor<2xi8>, %y: tensor<4xi8>) {
  // expected-error @+1 {{cannot broadcast 2 and 4 to 4}}
  %0 = ethosu.binary_elementwise add %x, %y : (tensor<2xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @mixed_signedness(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  // expected-error @+1 {{needs operands of one signedness}}
  %0 = ethosu.binary_elementwise add %x as <is_unsigned = true>, %y : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @scaled_factors(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  // expected-error @+1 {{scales operands only to add or subtract narrow ones}}
  %0 = ethosu.binary_elementwise mul %x, %y operands <factors 1, 2> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @factor_beyond_16_bits(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  // expected-error @+1 {{a factor has 16 bits, unlike 65536}}
  %0 = ethosu.binary_elementwise add %x, %y operands <factors 1, 65536> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @scaled_minimum(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  // expected-error @+1 {{takes no scale for 'min'}}
  %0 = ethosu.binary_elementwise min %x, %y scale <1, 1> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @scaled_clz(%x: tensor<4xi32>) {
  // expected-error @+1 {{takes no scale for 'clz'}}
  %0 = ethosu.unary_elementwise clz %x scale <1, 1> : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @widening_to_64_bits(%x: tensor<4xi32>) {
  // expected-error @+1 {{can only copy 64-bit elements}}
  %0 = ethosu.identity %x : (tensor<4xi32>) -> tensor<4xi64>
  return
}

// -----

func.func @multiplier_beyond_int32(%x: tensor<4xi8>) {
  // expected-error @+1 {{has the multiplier 2147483648, beyond int32}}
  %0 = ethosu.identity %x scale <2147483648, 40> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @shift_of_64(%x: tensor<4xi8>) {
  // expected-error @+1 {{a shift is at most 63, not 64}}
  %0 = ethosu.identity %x scale <1, 64> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @zero_point_of_32_bits(%x: tensor<4xi32>) {
  // expected-error @+1 {{has a 32-bit input, which must be signed, with no zero point}}
  %0 = ethosu.identity %x as <zero_point = 1> : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @zero_point_out_of_range(%x: tensor<4xi8>) {
  // expected-error @+1 {{has the zero point 128, which its result cannot hold}}
  %0 = ethosu.identity %x output <zero_point = 128> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @empty_clamp(%x: tensor<4xi8>) {
  // expected-error @+1 {{min 2 is above max 1}}
  %0 = ethosu.identity %x output <min = 2, max = 1> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @clamp_out_of_range(%x: tensor<4xi8>) {
  // expected-error @+1 {{clamps to 200, which its result cannot hold}}
  %0 = ethosu.identity %x output <max = 200> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @clamp_of_32_bits(%x: tensor<4xi32>) {
  // expected-error @+1 {{cannot clamp a 32-bit result}}
  %0 = ethosu.identity %x output <min = 0> : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @tanh_of_8_bits(%x: tensor<4xi8>) {
  // expected-error @+1 {{needs an int16 result for tanh or sigmoid}}
  %0 = ethosu.identity %x output <activation = tanh> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @missing_table(%x: tensor<4xi8>) {
  // expected-error @+1 {{a table and 'activation = table' go together}}
  %0 = ethosu.identity %x output <activation = table> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @short_table(%x: tensor<4xi8>) {
  // expected-error @+1 {{a table is 256xi8, 256xi32 or 513xi16, not 'tensor<4xi8>'}}
  %0 = ethosu.identity %x output <activation = table, table = dense<0> : tensor<4xi8>> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @table_of_another_width(%x: tensor<4xi16>) {
  // expected-error @+1 {{has a table of another width than its result}}
  %0 = ethosu.identity %x output <activation = table, table = dense<0> : tensor<256xi8>> : (tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @unsigned_wide_table(%x: tensor<4xi16>) {
  // expected-error @+1 {{must index this table with a signed value}}
  %0 = ethosu.identity %x output <is_unsigned = true, activation = table, table = dense<0> : tensor<513xi16>> : (tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @pad_of_another_rank(%x: tensor<4xi8>) {
  // expected-error @+1 {{needs one entry of 'before' for each axis}}
  %0 = ethosu.pad %x before [1, 1] value 0 : tensor<4xi8> -> tensor<6xi8>
  return
}

// -----

func.func @negative_pad(%x: tensor<4xi8>) {
  // expected-error @+1 {{has a result that is too small on axis 0}}
  %0 = ethosu.pad %x before [2] value 0 : tensor<4xi8> -> tensor<5xi8>
  return
}

// -----

func.func @partial_reduction(%x: tensor<4xi8>) {
  // expected-error @+1 {{cannot reduce 4 to 2}}
  %0 = ethosu.reduce sum %x : (tensor<4xi8>) -> tensor<2xi8>
  return
}

// -----

func.func @scaled_maximum(%x: tensor<4xi8>) {
  // expected-error @+1 {{takes a scale only for a sum}}
  %0 = ethosu.reduce max %x scale <1, 1> : (tensor<4xi8>) -> tensor<1xi8>
  return
}

// -----

func.func @missing_data() {
  // expected-error @+1 {{holds 0 bytes of data, not 4}}
  %0 = ethosu.constant dense_resource<absent> : tensor<4xi8>
  return
}

// -----

func.func @reshape_to_another_size(%x: tensor<4xi8>) {
  // expected-error @+1 {{has a map of 4 elements for 'tensor<5xi8>'}}
  %0 = ethosu.view %x : tensor<4xi8> -> tensor<5xi8>
  return
}

// -----

func.func @view_out_of_bounds(%x: tensor<4xi8>) {
  // expected-error @+1 {{reaches index 4 of 'tensor<4xi8>'}}
  %0 = ethosu.view %x at <2 + [3 by 1]> : tensor<4xi8> -> tensor<3xi8>
  return
}

// -----

func.func @assembly_with_a_gap(%x: tensor<4xi8>) {
  // expected-error @+1 {{has pieces of 4 elements for 'tensor<5xi8>'}}
  %0 = ethosu.assemble %x at <0 + [4 by 1]> : (tensor<4xi8>) -> tensor<5xi8>
  return
}

// -----

func.func @bitcast_to_another_size(%x: tensor<4xi8>) {
  // expected-error @+1 {{cannot read 4 bytes as 'tensor<4xi16>'}}
  %0 = ethosu.bitcast %x : tensor<4xi8> -> tensor<4xi16>
  return
}

// -----

func.func @unknown_annotation(%x: tensor<4xi8>) {
  // expected-error @+1 {{has the unknown attribute 'ethosu.colour'}}
  %0 = ethosu.identity %x {ethosu.colour} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @misplaced_annotation(%x: tensor<4xi8>) {
  // expected-error @+1 {{'ethosu.npu' must be a unit attribute on a function}}
  %0 = ethosu.identity %x {ethosu.npu} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @too_few_buffers(%x: tensor<4xi8>) {
  // expected-error @+1 {{'ethosu.buffers' must be an #ethosu.buffer or a unit for each result}}
  %0 = ethosu.identity %x {ethosu.buffers = []} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @misaligned_buffer(%x: tensor<4xi8>) {
  // expected-error @+1 {{address 8 is not a non-negative multiple of 16}}
  %0 = ethosu.identity %x {ethosu.buffers = [#ethosu.buffer<address = 8>]} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @buffer_in_flash(%x: tensor<4xi8>) {
  // expected-error @+1 {{a buffer lies in region 1 or 2, not 0}}
  %0 = ethosu.identity %x {ethosu.buffers = [#ethosu.buffer<region = 0, address = 16>]} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @unscheduled_op_in_cascade(%x: tensor<4xi8>) {
  ethosu.cascade {
    // expected-error @+1 {{needs an 'ethosu.schedule'}}
    %0 = ethosu.identity %x : (tensor<4xi8>) -> tensor<4xi8>
  }
  return
}

// -----

func.func @composite_op_in_cascade(%x: tensor<4xi8>) {
  ethosu.cascade {
    // expected-error @+1 {{cannot be part of a cascade}}
    %0 = ethosu.pad %x before [1] value 0 : tensor<4xi8> -> tensor<5xi8>
  }
  return
}

// -----

func.func @cascade_yields_another_type(%x: tensor<4xi8>) {
  // expected-error @+1 {{must yield values of its result types}}
  %0 = ethosu.cascade -> tensor<5xi8> {
    ethosu.yield %x : tensor<4xi8>
  }
  return
}

// -----

func.func @softmax_of_a_scalar(%x: tensor<i8>) {
  // expected-error @+1 {{needs an axis to normalise}}
  %0 = ethosu.softmax %x {exponentials = dense<2147483647> : tensor<256xi32>} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @softmax_with_a_table_of_another_width(%x: tensor<4xi16>) {
  // expected-error @+1 {{needs exponentials of type 'tensor<513xi16>'}}
  %0 = ethosu.softmax %x {exponentials = dense<2147483647> : tensor<256xi32>} : (tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @wide_softmax_without_reciprocals(%x: tensor<4xi16>) {
  // expected-error @+1 {{needs reciprocals and a signed 16-bit result}}
  %0 = ethosu.softmax %x {exponentials = dense<1> : tensor<513xi16>} : (tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @narrow_softmax_with_a_scale(%x: tensor<4xi8>) {
  // expected-error @+1 {{takes no reciprocals or scale with an 8-bit input}}
  %0 = ethosu.softmax %x scale <3, 1> {exponentials = dense<2147483647> : tensor<256xi32>} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @softmax_whose_largest_exponential_is_not_one(%x: tensor<4xi8>) {
  // expected-error @+1 {{needs exponentials from 0 up to a last of 2^31 - 1}}
  %0 = ethosu.softmax %x {exponentials = dense<1> : tensor<256xi32>} : (tensor<4xi8>) -> tensor<4xi8>
  return
}
