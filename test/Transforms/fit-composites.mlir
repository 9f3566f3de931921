// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-256 --ethosu-fit | FileCheck %s

// CHECK-LABEL: @mean_of_an_image_is_one_pool(
// CHECK-NEXT: ethosu.pooling sum %arg0 kernel [7, 7] scale <3, 7>
// CHECK-NEXT: return
func.func @mean_of_an_image_is_one_pool(%x: tensor<1x7x7x32xi8>) -> tensor<1x1x1x32xi8> {
  %0 = ethosu.reduce sum %x scale <3, 7> : (tensor<1x7x7x32xi8>) -> tensor<1x1x1x32xi8>
  return %0 : tensor<1x1x1x32xi8>
}

// CHECK-LABEL: @last_axis_is_a_channel_sum(
// CHECK: ethosu.pooling channel_sum {{.+}} : (tensor<1x2x2x100xi8>)
func.func @last_axis_is_a_channel_sum(%x: tensor<4x100xi8>) -> tensor<4x1xi32> {
  %0 = ethosu.reduce sum %x : (tensor<4x100xi8>) -> tensor<4x1xi32>
  return %0 : tensor<4x1xi32>
}

// CHECK-LABEL: @separate_axes_go_one_by_one(
// CHECK: ethosu.pooling channel_sum {{.+}}xi32>
// CHECK: ethosu.binary_elementwise add
// CHECK: ethosu.binary_elementwise mul {{.+}} scale <1, 7>
func.func @separate_axes_go_one_by_one(%x: tensor<2x4x50xi8>) -> tensor<1x4x1xi8> {
  %0 = ethosu.reduce sum %x scale <3, 7> : (tensor<2x4x50xi8>) -> tensor<1x4x1xi8>
  return %0 : tensor<1x4x1xi8>
}

// CHECK-LABEL: @maximum_over_channels_fills_the_lanes_first(
// CHECK: ethosu.pooling max {{.+}} : (tensor<1x4x32x8xi8>)
// CHECK: ethosu.pooling max {{.+}} : (tensor<1x4x8x1xi8>)
func.func @maximum_over_channels_fills_the_lanes_first(%x: tensor<4x256xi8>) -> tensor<4x1xi8> {
  %0 = ethosu.reduce max %x : (tensor<4x256xi8>) -> tensor<4x1xi8>
  return %0 : tensor<4x1xi8>
}

// CHECK-LABEL: @minimum_is_a_complemented_maximum(
// CHECK: ethosu.binary_elementwise sub %{{.+}}, %arg0
// CHECK: ethosu.pooling max
// CHECK: ethosu.binary_elementwise sub
func.func @minimum_is_a_complemented_maximum(%x: tensor<1x4x4x16xi8>) -> tensor<1x1x1x16xi8> {
  %0 = ethosu.reduce min %x : (tensor<1x4x4x16xi8>) -> tensor<1x1x1x16xi8>
  return %0 : tensor<1x1x1x16xi8>
}

// CHECK-LABEL: @fill_reads_the_nearest_slice(
// CHECK: %[[ROWS:.+]] = ethosu.view %arg0 at <768 + [256 by 1]>
// CHECK-NEXT: %[[FILL:.+]] = ethosu.identity %[[ROWS]] output <min = -1, max = -1>
// CHECK-NEXT: ethosu.assemble %arg0 at <0 + [1024 by 1]>, %[[FILL]] at <1024 + [256 by 1]>
func.func @fill_reads_the_nearest_slice(%x: tensor<1x8x8x16xi8>) -> tensor<1x10x8x16xi8> {
  %0 = ethosu.pad %x before [0, 0, 0, 0] value 255 : tensor<1x8x8x16xi8> -> tensor<1x10x8x16xi8>
  return %0 : tensor<1x10x8x16xi8>
}

// CHECK-LABEL: @small_fill_is_a_constant(
// CHECK: ethosu.constant dense<3> : tensor<8xi32>
func.func @small_fill_is_a_constant(%x: tensor<2xi32>) -> tensor<10xi32> {
  %0 = ethosu.pad %x before [0] value 3 : tensor<2xi32> -> tensor<10xi32>
  return %0 : tensor<10xi32>
}

// CHECK-LABEL: @large_fill_repeats(
// CHECK: %[[ROW:.+]] = ethosu.identity %arg0 output <min = 0, max = 0>
// CHECK-NEXT: ethosu.view %[[ROW]] at <0 + [64 by 0, 128 by 1]>
func.func @large_fill_repeats(%x: tensor<1x1x1x128xi8>) -> tensor<1x65x1x128xi8> {
  %0 = ethosu.pad %x before [0, 0, 0, 0] value 0 : tensor<1x1x1x128xi8> -> tensor<1x65x1x128xi8>
  return %0 : tensor<1x65x1x128xi8>
}
