module {
  func.func @convolutions(%arg0: tensor<2x8x8x4xi8>) {
    %0 = ethosu.constant dense<3> : tensor<2x3x3x2xi8>
    %1 = ethosu.conv2d %arg0 as <zero_point = -128>, %0 as <zero_point = 9, is_unsigned = true> stride [2, 1] dilation [1, 2] pad [0, 1, 1, 3] bias [7, -9] multiplier [1518500250] shift [38, 39] output <zero_point = 3, rounding = natural, min = 3, max = 90> : (tensor<2x8x8x4xi8>, tensor<2x3x3x2xi8>) -> tensor<2x4x8x2xi8>
    %2 = ethosu.constant dense<1> : tensor<8x1x1x1xi8>
    %3 = ethosu.depthwise_conv2d %arg0, %2 upscale zeros : (tensor<2x8x8x4xi8>, tensor<8x1x1x1xi8>) -> tensor<2x16x16x8xi32>
    return
  }
  func.func @pools(%arg0: tensor<1x8x8x4xi16>) {
    %0 = ethosu.pooling max %arg0 kernel [3, 2] stride [2, 2] pad [1, 0, 1, 0] : (tensor<1x8x8x4xi16>) -> tensor<1x4x4x4xi16>
    %1 = ethosu.pooling average %arg0 upscale nearest : (tensor<1x8x8x4xi16>) -> tensor<1x16x16x4xi16>
    %2 = ethosu.pooling sum %arg0 kernel [8, 8] scale <3, 6> output <activation = tanh> : (tensor<1x8x8x4xi16>) -> tensor<1x1x1x4xi16>
    %3 = ethosu.pooling channel_sum %arg0 : (tensor<1x8x8x4xi16>) -> tensor<1x8x8x1xi32>
    return
  }
  func.func @elementwise(%arg0: tensor<3x1xi8>, %arg1: tensor<1x5xi8>) {
    %0 = ethosu.binary_elementwise add %arg0, %arg1 as <zero_point = 2> operands <scale_rhs 1073741824, 12> scale <5, 20> : (tensor<3x1xi8>, tensor<1x5xi8>) -> tensor<3x5xi8>
    %1 = ethosu.unary_elementwise leaky_relu %arg0 scale <1, 2> : (tensor<3x1xi8>) -> tensor<3x1xi8>
    %2 = ethosu.identity %arg0 output <activation = table, table = dense<7> : tensor<256xi32>> : (tensor<3x1xi8>) -> tensor<3x1xi32>
    return
  }
  func.func @composites(%arg0: tensor<3x4xi8>) {
    %0 = ethosu.pad %arg0 before [1, 0] value -128 : tensor<3x4xi8> -> tensor<4x6xi8>
    %1 = ethosu.reduce sum %arg0 as <zero_point = 1> scale <1, 2> output <zero_point = 5> : (tensor<3x4xi8>) -> tensor<3x1xi8>
    return
  }
  func.func @movement(%arg0: tensor<3x4xi8>) {
    %0 = ethosu.view %arg0 : tensor<3x4xi8> -> tensor<12xi8>
    %1 = ethosu.view %arg0 at <11 + [2 by 0, 12 by -1]> : tensor<3x4xi8> -> tensor<2x3x4xi8>
    %2 = ethosu.view %arg0 at <5 + []> : tensor<3x4xi8> -> tensor<i8>
    %3 = ethosu.assemble %arg0 at <0 + [12 by 2]>, %0 at <1 + [12 by 2]> : (tensor<3x4xi8>, tensor<12xi8>) -> tensor<24xi8>
    %4 = ethosu.bitcast %arg0 : tensor<3x4xi8> -> tensor<3xi32>
    return
  }
  func.func @cascade(%arg0: tensor<1x8x8x4xi8> {ethosu.buffer = #ethosu.buffer<address = 16>}) attributes {ethosu.npu} {
    %0 = ethosu.cascade -> tensor<1x8x8x4xi8> {
      %1 = ethosu.identity %arg0 {ethosu.schedule = #ethosu.schedule<stripe = 2x8x4, block = 2x8x8>} : (tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
      ethosu.yield %1 : tensor<1x8x8x4xi8>
    }
    return
  }
  func.func @layers(%arg0: tensor<1x2x2x2xi8>) {
    %0 = ethosu.constant dense<1> : tensor<4x3x3x2xi8>
    %1 = ethosu.matmul %arg0 as <zero_point = 3>, %arg0 bias [1, 2] shift [4] : (tensor<1x2x2x2xi8>, tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
    %2 = ethosu.transpose_conv2d %arg0, %0 stride [2, 3] offset [-1, 0] : (tensor<1x2x2x2xi8>, tensor<4x3x3x2xi8>) -> tensor<1x4x6x4xi32>
    %3 = ethosu.resize mean %arg0 rows [0, 1] columns [-1, 1, 3] units [2, 4] : (tensor<1x2x2x2xi8>) -> tensor<1x2x3x2xi8>
    %4 = ethosu.argmax smallest unsigned %arg0 axis 3 : (tensor<1x2x2x2xi8>) -> tensor<1x2x2xi32>
    ethosu.store_state %1 into %arg0 : tensor<1x2x2x2xi8>
    return
  }
}

