// The programs of --self-test. Each function has one input and one result.
//
// - A constant of zeros stands for noise.
// - A function whose name starts with `extension` uses the extension of that name
//   in docs/internals/extensions.md. The others use none.
// - `test.only` names the NPUs that it is for, and `test.smallest` asks for the
//   least SRAM.

!bytes = tensor<1x4x8x16xi8>
!shorts = tensor<1x4x8x16xi16>
!ints = tensor<1x4x8x16xi32>
!row = tensor<1x1x24x2xi8>
!scalar = tensor<1x1x1x1xi32>

//===----------------------------------------------------------------------===//
// Each kind of operation
//===----------------------------------------------------------------------===//

// This comes first, since it has no constants: if it fails, the NPU does not
// reach the arena.
func.func @max_pool(%x: !bytes) -> tensor<1x2x4x16xi8> {
  %y = ethosu.pooling max %x kernel [3, 3] stride [2, 2] pad [0, 0, 1, 1]
      : (!bytes) -> tensor<1x2x4x16xi8>
  return %y : tensor<1x2x4x16xi8>
}

func.func @average_pool(%x: !bytes) -> !bytes {
  %y = ethosu.pooling average %x kernel [3, 3] pad [1, 1, 1, 1] : (!bytes) -> !bytes
  return %y : !bytes
}

func.func @sum_pool(%x: !bytes) -> tensor<1x1x5x16xi8> {
  %y = ethosu.pooling sum %x kernel [4, 4] scale <1431655765, 33>
      output <rounding = natural> : (!bytes) -> tensor<1x1x5x16xi8>
  return %y : tensor<1x1x5x16xi8>
}

func.func @channel_sum(%x: !ints) -> tensor<1x4x8x1xi32> {
  %bits = ethosu.constant dense<8> : !scalar
  %small = ethosu.binary_elementwise shr %x, %bits output <rounding = natural>
      : (!ints, !scalar) -> !ints
  %y = ethosu.pooling channel_sum %small : (!ints) -> tensor<1x4x8x1xi32>
  return %y : tensor<1x4x8x1xi32>
}

func.func @convolution(%x: !bytes) -> !bytes {
  %w = ethosu.constant dense<0> : tensor<16x3x3x16xi8>
  %y = ethosu.conv2d %x as <zero_point = -7>, %w pad [1, 1, 1, 1] bias [1000]
      multiplier [1518500250] shift [41] output <zero_point = 3>
      : (!bytes, tensor<16x3x3x16xi8>) -> !bytes
  return %y : !bytes
}

func.func @convolution_int16(%x: !shorts) -> !shorts {
  %w = ethosu.constant dense<0> : tensor<16x1x1x16xi8>
  %y = ethosu.conv2d %x, %w bias [1000] multiplier [23170] shift [24]
      output <rounding = natural> : (!shorts, tensor<16x1x1x16xi8>) -> !shorts
  return %y : !shorts
}

func.func @depthwise(%x: !bytes) -> !bytes {
  %w = ethosu.constant dense<0> : tensor<16x3x3x1xi8>
  %y = ethosu.depthwise_conv2d %x as <zero_point = 5>, %w pad [1, 1, 1, 1] bias [-300]
      multiplier [1518500250] shift [39] : (!bytes, tensor<16x3x3x1xi8>) -> !bytes
  return %y : !bytes
}

func.func @add(%x: !bytes) -> !bytes {
  %c = ethosu.constant dense<0> : !bytes
  %y = ethosu.binary_elementwise add %x as <zero_point = 2>, %c
      operands <scale_rhs 1518500250, 12> scale <1518500250, 50> : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @subtract(%x: !bytes) -> !ints {
  %c = ethosu.constant dense<0> : !bytes
  %y = ethosu.binary_elementwise sub %x, %c : (!bytes, !bytes) -> !ints
  return %y : !ints
}

func.func @multiply(%x: !bytes) -> !bytes {
  %c = ethosu.constant dense<0> : !bytes
  %y = ethosu.binary_elementwise mul %x as <zero_point = 2>, %c scale <1518500250, 37>
      : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @minimum_and_maximum(%x: !bytes) -> !bytes {
  %low = ethosu.constant dense<0> : !bytes
  %high = ethosu.constant dense<0> : tensor<1x1x8x16xi8>
  %least = ethosu.binary_elementwise max %x, %low : (!bytes, !bytes) -> !bytes
  %y = ethosu.binary_elementwise min %least, %high : (!bytes, tensor<1x1x8x16xi8>) -> !bytes
  return %y : !bytes
}

func.func @absolute(%x: !shorts) -> !shorts {
  %y = ethosu.unary_elementwise abs %x : (!shorts) -> !shorts
  return %y : !shorts
}

func.func @leaky_relu(%x: !shorts) -> !shorts {
  %y = ethosu.unary_elementwise leaky_relu %x scale <1518500250, 33> : (!shorts) -> !shorts
  return %y : !shorts
}

func.func @count_zeros_and_shift(%x: !shorts) -> !ints {
  %square = ethosu.binary_elementwise mul %x, %x : (!shorts, !shorts) -> !ints
  %zeros = ethosu.unary_elementwise clz %square : (!ints) -> !ints
  %one = ethosu.constant dense<1> : !scalar
  %room = ethosu.binary_elementwise sub %zeros, %one : (!ints, !scalar) -> !ints
  %y = ethosu.binary_elementwise shl %square, %room : (!ints, !ints) -> !ints
  return %y : !ints
}

func.func @table_int8(%x: !bytes) -> !bytes {
  %y = ethosu.identity %x output <activation = table, table = dense<0> : tensor<256xi8>>
      : (!bytes) -> !bytes
  return %y : !bytes
}

func.func @table_int16(%x: !shorts) -> !shorts {
  %y = ethosu.identity %x output <activation = table, table = dense<0> : tensor<513xi16>>
      : (!shorts) -> !shorts
  return %y : !shorts
}

func.func @tanh(%x: !shorts) -> !shorts {
  %y = ethosu.identity %x output <activation = tanh> : (!shorts) -> !shorts
  return %y : !shorts
}

func.func @transpose(%x: !bytes) -> tensor<1x8x4x16xi8> {
  %turned = ethosu.view %x at <0 + [8 by 16, 4 by 128, 16 by 1]> : !bytes -> tensor<1x8x4x16xi8>
  %y = ethosu.identity %turned : (tensor<1x8x4x16xi8>) -> tensor<1x8x4x16xi8>
  return %y : tensor<1x8x4x16xi8>
}

func.func @resize_nearest(%x: tensor<1x2x4x16xi8>) -> !bytes {
  %y = ethosu.resize %x rows [0, 0, 1, 1] columns [0, 0, 1, 1, 2, 2, 3, 3]
      : (tensor<1x2x4x16xi8>) -> !bytes
  return %y : !bytes
}

func.func @resize_bilinear(%x: tensor<1x2x4x16xi8>) -> !bytes attributes {test.only = "Ethos-U85"} {
  %y = ethosu.resize mean %x rows [-1, 1, 3, 5] columns [-1, 1, 3, 5, 7, 9, 11, 13] units [4, 4]
      : (tensor<1x2x4x16xi8>) -> !bytes
  return %y : !bytes
}

func.func @matrix_product(%x: tensor<16x16xi8>) -> tensor<16x16xi8>
    attributes {test.only = "Ethos-U85"} {
  %y = ethosu.matmul %x as <zero_point = 3>, %x multiplier [1518500250] shift [40]
      : (tensor<16x16xi8>, tensor<16x16xi8>) -> tensor<16x16xi8>
  return %y : tensor<16x16xi8>
}

func.func @arg_max(%x: !bytes) -> tensor<1x4x8xi32> attributes {test.only = "Ethos-U85"} {
  %y = ethosu.argmax %x axis 3 : (!bytes) -> tensor<1x4x8xi32>
  return %y : tensor<1x4x8xi32>
}

func.func @divide(%x: !ints) -> !ints attributes {test.only = "Ethos-U85"} {
  %divisor = ethosu.constant dense<1000> : !scalar
  %y = ethosu.divide truncate %x, %divisor : (!ints, !scalar) -> !ints
  return %y : !ints
}

func.func @logic(%x: !bytes) -> !bytes attributes {test.only = "Ethos-U85"} {
  %a = ethosu.constant dense<0> : !bytes
  %y = ethosu.logic xor %x, %a : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @gather(%x: !bytes) -> tensor<1x32x16xi8> attributes {test.only = "Ethos-U85"} {
  %rows = ethosu.constant dense<0> : tensor<1x16x16xi8>
  %largest = ethosu.argmax %x axis 3 : (!bytes) -> tensor<1x4x8xi32>
  %indices = ethosu.view %largest : tensor<1x4x8xi32> -> tensor<1x32xi32>
  %y = ethosu.gather %rows at %indices : (tensor<1x16x16xi8>, tensor<1x32xi32>) -> tensor<1x32x16xi8>
  return %y : tensor<1x32x16xi8>
}

func.func @chain(%x: !bytes) -> !bytes attributes {test.only = "Ethos-U85"} {
  %w = ethosu.constant dense<0> : tensor<16x1x1x16xi8>
  %sums = ethosu.conv2d %x, %w multiplier [1518500250] shift [39]
      : (!bytes, tensor<16x1x1x16xi8>) -> !bytes
  %y = ethosu.binary_elementwise mul %sums, %x scale <1518500250, 37> : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @cascade(%x: tensor<1x16x8x4xi8>) -> tensor<1x16x8x4xi8> attributes {test.smallest} {
  %w0 = ethosu.constant dense<0> : tensor<32x1x1x4xi8>
  %w1 = ethosu.constant dense<0> : tensor<4x3x1x32xi8>
  %wide = ethosu.conv2d %x, %w0 multiplier [1518500250] shift [38]
      : (tensor<1x16x8x4xi8>, tensor<32x1x1x4xi8>) -> tensor<1x16x8x32xi8>
  %y = ethosu.conv2d %wide, %w1 pad [1, 0, 1, 0] multiplier [1518500250] shift [41]
      : (tensor<1x16x8x32xi8>, tensor<4x3x1x32xi8>) -> tensor<1x16x8x4xi8>
  return %y : tensor<1x16x8x4xi8>
}

//===----------------------------------------------------------------------===//
// Each extension
//===----------------------------------------------------------------------===//

func.func @extension_rolling_buffers(%x: tensor<1x24x8x2xi8>) -> tensor<1x24x8x2xi8>
    attributes {test.smallest} {
  %w0 = ethosu.constant dense<0> : tensor<20x1x1x2xi8>
  %w1 = ethosu.constant dense<0> : tensor<2x3x1x20xi8>
  %wide = ethosu.conv2d %x, %w0 multiplier [1518500250] shift [38]
      : (tensor<1x24x8x2xi8>, tensor<20x1x1x2xi8>) -> tensor<1x24x8x20xi8>
  %pooled = ethosu.pooling max %wide kernel [3, 1] pad [1, 0, 1, 0]
      : (tensor<1x24x8x20xi8>) -> tensor<1x24x8x20xi8>
  %y = ethosu.conv2d %pooled, %w1 pad [1, 0, 1, 0] multiplier [1518500250] shift [41]
      : (tensor<1x24x8x20xi8>, tensor<2x3x1x20xi8>) -> tensor<1x24x8x2xi8>
  return %y : tensor<1x24x8x2xi8>
}

func.func @extension_types(%x: !shorts) -> !bytes {
  %w = ethosu.constant dense<0> : tensor<16x3x3x1xi8>
  %sums = ethosu.depthwise_conv2d %x, %w pad [1, 1, 1, 1] multiplier [23170] shift [31]
      output <rounding = natural> : (!shorts, tensor<16x3x3x1xi8>) -> !bytes
  %c = ethosu.constant dense<0> : !bytes
  %products = ethosu.binary_elementwise mul %sums as <is_unsigned = true>, %c as <is_unsigned = true>
      scale <1, 1> : (!bytes, !bytes) -> !shorts
  %d = ethosu.constant dense<0> : !shorts
  %y = ethosu.binary_elementwise sub %products, %d scale <1, 8> : (!shorts, !shorts) -> !bytes
  return %y : !bytes
}

func.func @extension_rounding(%x: !shorts) -> !ints {
  %square = ethosu.binary_elementwise mul %x, %x : (!shorts, !shorts) -> !ints
  %zeros = ethosu.unary_elementwise clz %square output <rounding = natural> : (!ints) -> !ints
  %one = ethosu.constant dense<1> : !scalar
  %room = ethosu.binary_elementwise sub %zeros, %one : (!ints, !scalar) -> !ints
  %y = ethosu.binary_elementwise shl %square, %room output <rounding = natural>
      : (!ints, !ints) -> !ints
  return %y : !ints
}

func.func @extension_tables(%x: !bytes) -> !ints {
  %w = ethosu.constant dense<0> : tensor<16x1x1x16xi8>
  %sums = ethosu.conv2d %x, %w multiplier [1518500250] shift [39] output <zero_point = 9>
      : (!bytes, tensor<16x1x1x16xi8>) -> !bytes
  %y = ethosu.identity %sums output <activation = table, table = dense<0> : tensor<256xi32>>
      : (!bytes) -> !ints
  return %y : !ints
}

// Each of the four tables is a copy, and all start while the slow first pool runs.
func.func @extension_dma_waits(%x: tensor<1x32x32x2xi8>) -> !row
    attributes {test.only = "Ethos-U65 Ethos-U85"} {
  %slow = ethosu.pooling average %x kernel [7, 7] pad [3, 3, 3, 3]
      : (tensor<1x32x32x2xi8>) -> tensor<1x32x32x2xi8>
  %row = ethosu.pooling sum %slow kernel [32, 9] scale <1073741824, 34>
      : (tensor<1x32x32x2xi8>) -> !row
  %a = ethosu.pooling max %row kernel [1, 2] pad [0, 0, 0, 1]
      output <activation = table, table = dense<0> : tensor<256xi8>> : (!row) -> !row
  %b = ethosu.pooling average %a kernel [1, 2] pad [0, 1, 0, 0]
      output <activation = table, table = dense<0> : tensor<256xi8>> : (!row) -> !row
  %c = ethosu.pooling max %b kernel [1, 2] pad [0, 0, 0, 1]
      output <activation = table, table = dense<0> : tensor<256xi8>> : (!row) -> !row
  %y = ethosu.pooling average %c kernel [1, 2] pad [0, 1, 0, 0]
      output <activation = table, table = dense<0> : tensor<256xi8>> : (!row) -> !row
  return %y : !row
}

func.func @extension_unequal_factors(%x: !bytes) -> !bytes
    attributes {test.only = "Ethos-U55 Ethos-U65"} {
  %c = ethosu.constant dense<0> : !bytes
  %y = ethosu.binary_elementwise add %x as <zero_point = 2>, %c operands <factors 12345, 6789>
      scale <1518500250, 45> : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @extension_scales(%x: !ints) -> !ints attributes {test.only = "Ethos-U55 Ethos-U65"} {
  %c = ethosu.constant dense<0> : !ints
  %y = ethosu.binary_elementwise add %x, %c scale <1, 9> output <rounding = natural>
      : (!ints, !ints) -> !ints
  return %y : !ints
}

func.func @extension_zero_points(%x: !bytes) -> tensor<1x4x8x1xi16>
    attributes {test.only = "Ethos-U55 Ethos-U65"} {
  %y = ethosu.pooling channel_sum %x as <zero_point = -9> output <zero_point = 100>
      : (!bytes) -> tensor<1x4x8x1xi16>
  return %y : tensor<1x4x8x1xi16>
}

func.func @extension_computed_weights(%x: tensor<48x48xi8>) -> tensor<48x48xi8>
    attributes {test.only = "Ethos-U55 Ethos-U65"} {
  %y = ethosu.matmul %x as <zero_point = 3>, %x as <zero_point = -5> multiplier [1518500250] shift [41]
      : (tensor<48x48xi8>, tensor<48x48xi8>) -> tensor<48x48xi8>
  return %y : tensor<48x48xi8>
}

func.func @extension_input_rounding(%x: !bytes) -> !bytes attributes {test.only = "Ethos-U85"} {
  %c = ethosu.constant dense<0> : !bytes
  %y = ethosu.binary_elementwise add %x as <zero_point = 128, is_unsigned = true>,
      %c as <zero_point = 100, is_unsigned = true> operands <factors 12345, 6789>
      scale <1518500250, 45> output <zero_point = 128, is_unsigned = true> : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @extension_comparisons(%x: !bytes) -> !bytes attributes {test.only = "Ethos-U85"} {
  %c = ethosu.constant dense<0> : !bytes
  %y = ethosu.compare ge %x, %c : (!bytes, !bytes) -> !bytes
  return %y : !bytes
}

func.func @extension_chains(%x: !bytes) -> !ints attributes {test.only = "Ethos-U85"} {
  %c = ethosu.constant dense<0> : !bytes
  %products = ethosu.binary_elementwise mul %x, %c : (!bytes, !bytes) -> !ints
  %one = ethosu.constant dense<1> : !scalar
  %odd = ethosu.logic or %products, %one : (!ints, !scalar) -> !ints
  %dividend = ethosu.constant dense<1000000000> : !scalar
  %y = ethosu.divide truncate %dividend, %odd : (!scalar, !ints) -> !ints
  return %y : !ints
}

func.func @extension_windows(%x: tensor<1x6x8x32xi8>) -> tensor<1x2x4x16xi8>
    attributes {test.only = "Ethos-U85"} {
  %w = ethosu.constant dense<0> : tensor<16x2x1x32xi8>
  %dilated = ethosu.conv2d %x, %w dilation [2, 1] multiplier [1518500250] shift [40]
      : (tensor<1x6x8x32xi8>, tensor<16x2x1x32xi8>) -> !bytes
  %y = ethosu.pooling sum %dilated kernel [2, 2] stride [2, 2] scale <1431655765, 32>
      : (!bytes) -> tensor<1x2x4x16xi8>
  return %y : tensor<1x2x4x16xi8>
}

func.func @extension_strides(%x: !bytes) -> tensor<1x4x5x32xi8> {
  %w = ethosu.constant dense<0> : tensor<32x1x1x16xi8>
  %sums = ethosu.conv2d %x, %w multiplier [1518500250] shift [39]
      : (!bytes, tensor<32x1x1x16xi8>) -> tensor<1x4x8x32xi8>
  %columns = ethosu.view %sums at <64 + [4 by 256, 160 by 1]>
      : tensor<1x4x8x32xi8> -> tensor<1x4x5x32xi8>
  %c = ethosu.constant dense<0> : tensor<1x4x5x32xi8>
  %y = ethosu.binary_elementwise max %columns, %c
      : (tensor<1x4x5x32xi8>, tensor<1x4x5x32xi8>) -> tensor<1x4x5x32xi8>
  return %y : tensor<1x4x5x32xi8>
}

func.func @extension_indexed_copies(%x: tensor<2x8x16xi8>) -> tensor<2x5x16xi8>
    attributes {test.only = "Ethos-U85"} {
  %largest = ethosu.argmax %x axis 2 : (tensor<2x8x16xi8>) -> tensor<2x8xi32>
  %indices = ethosu.view %largest at <0 + [2 by 8, 5 by 1]> : tensor<2x8xi32> -> tensor<2x5xi32>
  %rows = ethosu.constant dense<0> : tensor<2x16x16xi8>
  %y = ethosu.gather %rows at %indices : (tensor<2x16x16xi8>, tensor<2x5xi32>) -> tensor<2x5x16xi8>
  return %y : tensor<2x5x16xi8>
}
