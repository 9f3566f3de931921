// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-fit=disable-patterns=convolve-transpose \
// RUN:   | FileCheck %s \
// RUN:   --implicit-check-not=ethosu.conv2d --implicit-check-not=ethosu.depthwise_conv2d \
// RUN:   --implicit-check-not=ethosu.pooling --implicit-check-not=ethosu.binary_elementwise

// CHECK-LABEL: @constant_matrices_are_weights(
// CHECK-COUNT-2: ethosu.conv2d
func.func @constant_matrices_are_weights(%x: tensor<2x8x16xi8>) -> tensor<2x8x4xi32> {
  %w = ethosu.constant dense<3> : tensor<2x16x4xi8>
  %0 = ethosu.matmul %x, %w : (tensor<2x8x16xi8>, tensor<2x16x4xi8>) -> tensor<2x8x4xi32>
  return %0 : tensor<2x8x4xi32>
}

// CHECK-LABEL: @small_heads_share_two_passes(
// CHECK: ethosu.binary_elementwise mul
// CHECK: ethosu.pooling channel_sum {{.*}} scale <5, 9>
func.func @small_heads_share_two_passes(%x: tensor<4x8x8xi8>, %y: tensor<4x8x8xi8>) -> tensor<4x8x8xi8> {
  %0 = ethosu.matmul %x, %y multiplier [5] shift [9]
      : (tensor<4x8x8xi8>, tensor<4x8x8xi8>) -> tensor<4x8x8xi8>
  return %0 : tensor<4x8x8xi8>
}

// CHECK-LABEL: @a_large_matrix_is_encoded(
// CHECK: %[[STREAMS:.*]] = ethosu.assemble {{.*}} -> tensor<1x1x{{[0-9]+}}x16xi8>
// CHECK: ethosu.encoded_conv2d %{{.*}}, %[[STREAMS]] lengths [640, 4640] block_depth 32
// CHECK-NOT: ethosu.binary_elementwise mul
func.func @a_large_matrix_is_encoded(%x: tensor<64x64xi8>, %y: tensor<64x64xi8>) -> tensor<64x64xi8> {
  %0 = ethosu.matmul %x, %y multiplier [5] shift [16]
      : (tensor<64x64xi8>, tensor<64x64xi8>) -> tensor<64x64xi8>
  return %0 : tensor<64x64xi8>
}

// CHECK-LABEL: @few_filters_share_a_convolution(
// CHECK-COUNT-2: ethosu.conv2d {{.*}} tensor<2x1x1x16xi8>)
func.func @few_filters_share_a_convolution(%x: tensor<1x8x8x16xi8>) -> tensor<1x16x16x1xi8> {
  %w = ethosu.constant dense<3> : tensor<1x2x2x16xi8>
  %0 = ethosu.transpose_conv2d %x, %w stride [2, 2]
      : (tensor<1x8x8x16xi8>, tensor<1x2x2x16xi8>) -> tensor<1x16x16x1xi8>
  return %0 : tensor<1x16x16x1xi8>
}

// CHECK-LABEL: @doubling_is_one_pool(
// CHECK: ethosu.pooling average %arg0 upscale nearest
// CHECK: ethosu.pooling average %arg0 kernel [2, 2] pad [0, 0, 1, 1] upscale nearest
func.func @doubling_is_one_pool(%x: tensor<1x2x2x8xi8>) -> (tensor<1x4x4x8xi8>, tensor<1x4x4x8xi8>) {
  %0 = ethosu.resize %x rows [0, 0, 1, 1] columns [0, 0, 1, 1]
      : (tensor<1x2x2x8xi8>) -> tensor<1x4x4x8xi8>
  %1 = ethosu.resize mean %x rows [0, 512, 1024, 1536] columns [0, 1, 2, 3] units [1024, 2]
      : (tensor<1x2x2x8xi8>) -> tensor<1x4x4x8xi8>
  return %0, %1 : tensor<1x4x4x8xi8>, tensor<1x4x4x8xi8>
}

// CHECK-LABEL: @pixel_is_scaled_before_it_is_repeated(
// CHECK-COUNT-3: ethosu.binary_elementwise mul {{.+}} -> tensor<1x1x1x8xi
func.func @pixel_is_scaled_before_it_is_repeated(%x: tensor<1x1x1x8xi8>) -> tensor<1x3x3x8xi8> {
  %0 = ethosu.resize %x rows [0, 1, 2] columns [0, 1, 2] units [33, 33] scale <3, 12>
      : (tensor<1x1x1x8xi8>) -> tensor<1x3x3x8xi8>
  return %0 : tensor<1x3x3x8xi8>
}

// CHECK-LABEL: @shallow_argmax_reads_its_input_once(
// CHECK: ethosu.binary_elementwise sub {{.*}} operands <factors 256, 1>
// CHECK: ethosu.pooling max
// CHECK: ethosu.binary_elementwise add
// CHECK: ethosu.binary_elementwise sub {{.*}} -> tensor<1x1x4x16xi16>
// CHECK: ethosu.binary_elementwise mul {{.*}} -> tensor<1x2x2x16xi32>
func.func @shallow_argmax_reads_its_input_once(%x: tensor<1x7x4x16xi8>) -> tensor<1x4x16xi32> {
  %0 = ethosu.argmax %x axis 1 : (tensor<1x7x4x16xi8>) -> tensor<1x4x16xi32>
  return %0 : tensor<1x4x16xi32>
}
