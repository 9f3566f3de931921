// RUN: ethosu-opt %s | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --mlir-print-op-generic | ethosu-opt | FileCheck %s
// RUN: ethosu-opt %s --emit-bytecode | ethosu-opt | FileCheck %s

// CHECK-LABEL: @convolutions
func.func @convolutions(%x: tensor<2x8x8x4xi8>) {
  // CHECK: ethosu.constant dense<3> : tensor<2x3x3x2xi8>
  %w = ethosu.constant dense<3> : tensor<2x3x3x2xi8>
  // CHECK: ethosu.conv2d %{{.+}} as <zero_point = -128>, %{{.+}} as <zero_point = 9, is_unsigned = true>
  // CHECK-SAME: stride [2, 1] dilation [1, 2] pad [0, 1, 1, 3] bias [7, -9] multiplier [1518500250] shift [38, 39]
  // CHECK-SAME: output <zero_point = 3, rounding = natural, min = 3, max = 90>
  %0 = ethosu.conv2d %x as <zero_point = -128>, %w as <zero_point = 9, is_unsigned = true>
      stride [2, 1] dilation [1, 2] pad [0, 1, 1, 3] bias [7, -9] multiplier [1518500250] shift [38, 39]
      output <zero_point = 3, rounding = natural, min = 3, max = 90>
      : (tensor<2x8x8x4xi8>, tensor<2x3x3x2xi8>) -> tensor<2x4x8x2xi8>
  %d = ethosu.constant dense<1> : tensor<8x1x1x1xi8>
  // CHECK: ethosu.depthwise_conv2d %{{.+}}, %{{.+}} upscale zeros : (
  %1 = ethosu.depthwise_conv2d %x, %d upscale zeros
      : (tensor<2x8x8x4xi8>, tensor<8x1x1x1xi8>) -> tensor<2x16x16x8xi32>
  return
}

// CHECK-LABEL: @pools
func.func @pools(%x: tensor<1x8x8x4xi16>) {
  // CHECK: ethosu.pooling max %{{.+}} kernel [3, 2] stride [2, 2] pad [1, 0, 1, 0] : (
  %0 = ethosu.pooling max %x kernel [3, 2] stride [2, 2] pad [1, 0, 1, 0] : (tensor<1x8x8x4xi16>) -> tensor<1x4x4x4xi16>
  // CHECK: ethosu.pooling average %{{.+}} upscale nearest : (
  %1 = ethosu.pooling average %x upscale nearest : (tensor<1x8x8x4xi16>) -> tensor<1x16x16x4xi16>
  // CHECK: ethosu.pooling sum %{{.+}} kernel [8, 8] scale <3, 6> output <activation = tanh>
  %2 = ethosu.pooling sum %x kernel [8, 8] scale <3, 6> output <activation = tanh> : (tensor<1x8x8x4xi16>) -> tensor<1x1x1x4xi16>
  // CHECK: ethosu.pooling channel_sum %{{.+}} : (
  %3 = ethosu.pooling channel_sum %x : (tensor<1x8x8x4xi16>) -> tensor<1x8x8x1xi32>
  return
}

// CHECK-LABEL: @elementwise
func.func @elementwise(%x: tensor<3x1xi8>, %y: tensor<1x5xi8>) {
  // CHECK: ethosu.binary_elementwise add %{{.+}}, %{{.+}} as <zero_point = 2> operands <scale_rhs 1073741824, 12> scale <5, 20>
  %0 = ethosu.binary_elementwise add %x, %y as <zero_point = 2> operands <scale_rhs 1073741824, 12> scale <5, 20>
      : (tensor<3x1xi8>, tensor<1x5xi8>) -> tensor<3x5xi8>
  // CHECK: ethosu.unary_elementwise leaky_relu %{{.+}} scale <1, 2> : (
  %1 = ethosu.unary_elementwise leaky_relu %x scale <1, 2> : (tensor<3x1xi8>) -> tensor<3x1xi8>
  // CHECK: ethosu.identity %{{.+}} output <activation = table, table = dense<7> : tensor<256xi32>>
  %2 = ethosu.identity %x output <activation = table, table = dense<7> : tensor<256xi32>> : (tensor<3x1xi8>) -> tensor<3x1xi32>
  return
}

// CHECK-LABEL: @composites
func.func @composites(%x: tensor<3x4xi8>) {
  // CHECK: ethosu.pad %{{.+}} before [1, 0] value -128 : tensor<3x4xi8> -> tensor<4x6xi8>
  %0 = ethosu.pad %x before [1, 0] value -128 : tensor<3x4xi8> -> tensor<4x6xi8>
  // CHECK: ethosu.reduce sum %{{.+}} as <zero_point = 1> scale <1, 2> output <zero_point = 5>
  %1 = ethosu.reduce sum %x as <zero_point = 1> scale <1, 2> output <zero_point = 5> : (tensor<3x4xi8>) -> tensor<3x1xi8>
  return
}

// CHECK-LABEL: @movement
func.func @movement(%x: tensor<3x4xi8>) {
  // CHECK: ethosu.view %arg0 : tensor<3x4xi8> -> tensor<12xi8>
  %0 = ethosu.view %x at <0 + [3 by 4, 4 by 1]> : tensor<3x4xi8> -> tensor<12xi8>
  // CHECK: ethosu.view %arg0 at <11 + [2 by 0, 12 by -1]>
  %1 = ethosu.view %x at <11 + [2 by 0, 3 by -4, 4 by -1]> : tensor<3x4xi8> -> tensor<2x3x4xi8>
  // CHECK: ethosu.view %arg0 at <5 + []> : tensor<3x4xi8> -> tensor<i8>
  %2 = ethosu.view %x at <5 + []> : tensor<3x4xi8> -> tensor<i8>
  // CHECK: ethosu.assemble %arg0 at <0 + [12 by 2]>, %{{.+}} at <1 + [12 by 2]>
  %3 = ethosu.assemble %x at <0 + [12 by 2]>, %0 at <1 + [12 by 2]> : (tensor<3x4xi8>, tensor<12xi8>) -> tensor<24xi8>
  // CHECK: ethosu.bitcast %arg0 : tensor<3x4xi8> -> tensor<3xi32>
  %4 = ethosu.bitcast %x : tensor<3x4xi8> -> tensor<3xi32>
  return
}

// CHECK-LABEL: @cascade
// CHECK-SAME: {ethosu.buffer = #ethosu.buffer<address = 16>}
func.func @cascade(%x: tensor<1x8x8x4xi8> {ethosu.buffer = #ethosu.buffer<address = 16>}) attributes {ethosu.npu} {
  // CHECK: ethosu.cascade -> tensor<1x8x8x4xi8> {
  // CHECK-NEXT: ethosu.identity %arg0 {ethosu.schedule = #ethosu.schedule<stripe = 2x8x4, block = 2x8x8>}
  // CHECK-NEXT: ethosu.yield
  %0 = ethosu.cascade -> tensor<1x8x8x4xi8> {
    %1 = ethosu.identity %x {ethosu.schedule = #ethosu.schedule<stripe = 2x8x4, block = 2x8x8>}
        : (tensor<1x8x8x4xi8>) -> tensor<1x8x8x4xi8>
    ethosu.yield %1 : tensor<1x8x8x4xi8>
  }
  return
}
