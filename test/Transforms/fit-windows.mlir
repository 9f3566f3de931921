// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-256 --ethosu-fit | FileCheck %s

// CHECK-LABEL: @rows_of_a_batch_become_a_square(
// CHECK: ethosu.conv2d {{.+}} -> tensor<1x8x8x8xi8>
// CHECK-NOT: ethosu.conv2d
func.func @rows_of_a_batch_become_a_square(%x: tensor<64x1x1x16xi8>) -> tensor<64x1x1x8xi8> {
  %w = ethosu.constant dense<1> : tensor<8x1x1x16xi8>
  %0 = ethosu.conv2d %x, %w : (tensor<64x1x1x16xi8>, tensor<8x1x1x16xi8>) -> tensor<64x1x1x8xi8>
  return %0 : tensor<64x1x1x8xi8>
}

// CHECK-LABEL: @batch_of_images_is_tiled(
// CHECK-COUNT-2: ethosu.pooling max {{.+}} -> tensor<1x4x4x4xi8>
// CHECK: ethosu.assemble %{{.+}} at <0 + [64 by 1]>, %{{.+}} at <64 + [64 by 1]>
func.func @batch_of_images_is_tiled(%x: tensor<2x6x6x4xi8>) -> tensor<2x4x4x4xi8> {
  %0 = ethosu.pooling max %x kernel [3, 3] : (tensor<2x6x6x4xi8>) -> tensor<2x4x4x4xi8>
  return %0 : tensor<2x4x4x4xi8>
}

// CHECK-LABEL: @global_pool_of_a_batch_is_one_op(
// CHECK: ethosu.pooling average %{{.+}} kernel [1, 16] : (tensor<1x3x16x8xi8>)
func.func @global_pool_of_a_batch_is_one_op(%x: tensor<3x4x4x8xi8>) -> tensor<3x1x1x8xi8> {
  %0 = ethosu.pooling average %x kernel [4, 4] : (tensor<3x4x4x8xi8>) -> tensor<3x1x1x8xi8>
  return %0 : tensor<3x1x1x8xi8>
}

// CHECK-LABEL: @idle_stride_and_taps_go(
// CHECK: ethosu.conv2d %{{[0-9]+}}, %{{[0-9]+}} pad [0, 1, 0, 1] : (tensor<1x1x8x4xi8>, tensor<4x1x3x4xi8>)
func.func @idle_stride_and_taps_go(%x: tensor<1x2x8x4xi8>) -> tensor<1x1x8x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x3x3x4xi8>
  %0 = ethosu.conv2d %x, %w stride [5, 1] dilation [4, 1] pad [4, 1, 4, 1] : (tensor<1x2x8x4xi8>, tensor<4x3x3x4xi8>) -> tensor<1x1x8x4xi8>
  return %0 : tensor<1x1x8x4xi8>
}

// CHECK-LABEL: @depth_multiplier_of_one_channel(
// CHECK: ethosu.conv2d {{.+}} : (tensor<1x6x6x1xi8>, tensor<8x3x3x1xi8>)
func.func @depth_multiplier_of_one_channel(%x: tensor<1x6x6x1xi8>) -> tensor<1x4x4x8xi8> {
  %w = ethosu.constant dense<1> : tensor<8x3x3x1xi8>
  %0 = ethosu.depthwise_conv2d %x, %w : (tensor<1x6x6x1xi8>, tensor<8x3x3x1xi8>) -> tensor<1x4x4x8xi8>
  return %0 : tensor<1x4x4x8xi8>
}

// CHECK-LABEL: @small_groups_share_an_op(
// CHECK{LITERAL}: dense<[[[[1, 0]]], [[[2, 0]]], [[[0, 3]]], [[[0, 4]]]]>
func.func @small_groups_share_an_op(%x: tensor<1x4x4x2xi8>) -> tensor<1x4x4x4xi8> {
  %w = ethosu.constant dense<[[[[1]]], [[[2]]], [[[3]]], [[[4]]]]> : tensor<4x1x1x1xi8>
  %0 = ethosu.conv2d %x, %w : (tensor<1x4x4x2xi8>, tensor<4x1x1x1xi8>) -> tensor<1x4x4x4xi8>
  return %0 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @large_groups_are_tiled(
// CHECK: ethosu.view %arg0 at <0 + [16 by 32, 16 by 1]>
// CHECK-NEXT: ethosu.conv2d
// CHECK: ethosu.view %arg0 at <16 + [16 by 32, 16 by 1]>
// CHECK-NEXT: ethosu.conv2d
func.func @large_groups_are_tiled(%x: tensor<1x4x4x32xi8>) -> tensor<1x4x4x32xi8> {
  %w = ethosu.constant dense<1> : tensor<32x1x1x16xi8>
  %0 = ethosu.conv2d %x, %w : (tensor<1x4x4x32xi8>, tensor<32x1x1x16xi8>) -> tensor<1x4x4x32xi8>
  return %0 : tensor<1x4x4x32xi8>
}

// CHECK-LABEL: @dilation_becomes_phases(
// CHECK-COUNT-2: ethosu.depthwise_conv2d {{.+}} dilation [2, 1] pad [2, 1, 2, 1] : (tensor<1x8x8x4xi8>
// CHECK: ethosu.assemble %{{.+}} at <0 + [8 by 64, 32 by 1]>, %{{.+}} at <32 + [8 by 64, 32 by 1]>
func.func @dilation_becomes_phases(%x: tensor<1x16x8x4xi8>) -> tensor<1x16x8x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x3x3x1xi8>
  %0 = ethosu.depthwise_conv2d %x, %w dilation [4, 1] pad [4, 1, 4, 1] : (tensor<1x16x8x4xi8>, tensor<4x3x3x1xi8>) -> tensor<1x16x8x4xi8>
  return %0 : tensor<1x16x8x4xi8>
}

// CHECK-LABEL: @phases_of_a_signal_lie_side_by_side(
// CHECK: ethosu.conv2d {{.+}} pad [2, 0, 0, 0] : (tensor<1x8x16x4xi8>, tensor<4x3x1x4xi8>)
func.func @phases_of_a_signal_lie_side_by_side(%x: tensor<1x1x128x4xi8>) -> tensor<1x1x128x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x1x3x4xi8>
  %0 = ethosu.conv2d %x, %w dilation [1, 16] pad [0, 32, 0, 0] : (tensor<1x1x128x4xi8>, tensor<4x1x3x4xi8>) -> tensor<1x1x128x4xi8>
  return %0 : tensor<1x1x128x4xi8>
}

// CHECK-LABEL: @stride_without_a_kernel_is_a_view(
// CHECK: ethosu.view %arg0 at <0 + [2 by 128, 32 by 1]>
func.func @stride_without_a_kernel_is_a_view(%x: tensor<1x8x2x16xi8>) -> tensor<1x2x2x16xi8> {
  %0 = ethosu.pooling max %x stride [4, 1] : (tensor<1x8x2x16xi8>) -> tensor<1x2x2x16xi8>
  return %0 : tensor<1x2x2x16xi8>
}

// CHECK-LABEL: @column_stride_folds_into_depth(
// CHECK: ethosu.conv2d %{{[0-9]+}}, %{{[0-9]+}} : (tensor<1x2x10x10xi8>, tensor<4x1x2x10xi8>)
func.func @column_stride_folds_into_depth(%x: tensor<1x2x50x2xi8>) -> tensor<1x2x9x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x1x10x2xi8>
  %0 = ethosu.conv2d %x, %w stride [1, 5] : (tensor<1x2x50x2xi8>, tensor<4x1x10x2xi8>) -> tensor<1x2x9x4xi8>
  return %0 : tensor<1x2x9x4xi8>
}

// CHECK-LABEL: @patches_are_gathered(
// CHECK: ethosu.view %arg0 at <0 + [20 by 1500, 20 by 15, 5 by 300, 15 by 1]>
// CHECK: ethosu.conv2d {{.+}} : (tensor<1x20x20x75xi8>, tensor<64x1x1x75xi8>)
func.func @patches_are_gathered(%x: tensor<1x100x100x3xi8>) -> tensor<1x20x20x64xi8> {
  %w = ethosu.constant dense<1> : tensor<64x5x5x3xi8>
  %0 = ethosu.conv2d %x, %w stride [5, 5] : (tensor<1x100x100x3xi8>, tensor<64x5x5x3xi8>) -> tensor<1x20x20x64xi8>
  return %0 : tensor<1x20x20x64xi8>
}

// CHECK-LABEL: @overlapping_windows_are_oversampled(
// CHECK: ethosu.pooling max %arg0 kernel [1, 32] stride [1, 2]
// CHECK-NEXT: ethosu.view %{{.+}} at <0 + [2 by 68, 9 by 8, 4 by 1]>
func.func @overlapping_windows_are_oversampled(%x: tensor<1x2x64x4xi8>) -> tensor<1x2x9x4xi8> {
  %0 = ethosu.pooling max %x kernel [1, 32] stride [1, 4] : (tensor<1x2x64x4xi8>) -> tensor<1x2x9x4xi8>
  return %0 : tensor<1x2x9x4xi8>
}

// CHECK-LABEL: @tall_kernel_has_partial_sums(
// CHECK: ethosu.conv2d {{.+}} tensor<2x64x1x4xi8>) -> tensor<1x2x2x2xi32>
// CHECK: ethosu.conv2d {{.+}} bias [5] {{.+}} tensor<2x6x1x4xi8>) -> tensor<1x2x2x2xi32>
// CHECK: ethosu.binary_elementwise add
// CHECK: ethosu.constant dense<[3, 7]>
// CHECK: ethosu.binary_elementwise mul {{.+}} scale <1, 9>
func.func @tall_kernel_has_partial_sums(%x: tensor<1x71x2x4xi8>) -> tensor<1x2x2x2xi8> {
  %w = ethosu.constant dense<1> : tensor<2x70x1x4xi8>
  %0 = ethosu.conv2d %x, %w bias [5] multiplier [3, 7] shift [9] : (tensor<1x71x2x4xi8>, tensor<2x70x1x4xi8>) -> tensor<1x2x2x2xi8>
  return %0 : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @large_weights_are_split_into_bytes(
// CHECK: dense<-3>
// CHECK: dense<-232>
// CHECK: ethosu.conv2d {{.+}} multiplier [256]
func.func @large_weights_are_split_into_bytes(%x: tensor<1x2x2x1xi8>) -> tensor<1x2x2x1xi32> {
  %w = ethosu.constant dense<-1000> : tensor<1x1x1x1xi16>
  %0 = ethosu.conv2d %x, %w : (tensor<1x2x2x1xi8>, tensor<1x1x1x1xi16>) -> tensor<1x2x2x1xi32>
  return %0 : tensor<1x2x2x1xi32>
}

// CHECK-LABEL: @tall_max_pool_is_split(
// CHECK: kernel [256, 1]
// CHECK: kernel [44, 1]
// CHECK: ethosu.binary_elementwise max
func.func @tall_max_pool_is_split(%x: tensor<1x300x2x8xi8>) -> tensor<1x1x2x8xi8> {
  %0 = ethosu.pooling max %x kernel [300, 1] : (tensor<1x300x2x8xi8>) -> tensor<1x1x2x8xi8>
  return %0 : tensor<1x1x2x8xi8>
}

// CHECK-LABEL: @large_padded_average_divides_by_a_map(
// CHECK: ethosu.depthwise_conv2d {{.+}} -> tensor<1x2x12x8xi32>
// CHECK: ethosu.binary_elementwise mul {{.+}} scale <1, 32> output <rounding = natural> : (tensor<1x2x12x8xi32>, tensor<1x1x12x1xi32>)
func.func @large_padded_average_divides_by_a_map(%x: tensor<1x2x12x8xi8>) -> tensor<1x2x12x8xi8> {
  %0 = ethosu.pooling average %x kernel [1, 9] pad [0, 4, 0, 4] : (tensor<1x2x12x8xi8>) -> tensor<1x2x12x8xi8>
  return %0 : tensor<1x2x12x8xi8>
}

// CHECK-LABEL: @zero_point_of_16_bits_goes_into_the_bias(
// CHECK: ethosu.conv2d %arg0, %{{.+}} bias [-800]
func.func @zero_point_of_16_bits_goes_into_the_bias(%x: tensor<1x2x2x4xi16>) -> tensor<1x2x2x1xi16> {
  %w = ethosu.constant dense<2> : tensor<1x1x1x4xi8>
  %0 = ethosu.conv2d %x as <zero_point = 100>, %w : (tensor<1x2x2x4xi16>, tensor<1x1x1x4xi8>) -> tensor<1x2x2x1xi16>
  return %0 : tensor<1x2x2x1xi16>
}

// CHECK-LABEL: @wide_padding_is_stored(
// CHECK: output <min = 7, max = 7>
// CHECK: ethosu.conv2d %{{.+}} as <zero_point = 7>, %{{[0-9]+}} : (tensor<1x6x4x4xi8>
func.func @wide_padding_is_stored(%x: tensor<1x4x4x4xi8>) -> tensor<1x6x4x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x1x1x4xi8>
  %0 = ethosu.conv2d %x as <zero_point = 7>, %w pad [2, 0, 0, 0] : (tensor<1x4x4x4xi8>, tensor<4x1x1x4xi8>) -> tensor<1x6x4x4xi8>
  return %0 : tensor<1x6x4x4xi8>
}

// CHECK-LABEL: @upscaling_with_a_stride_is_stored(
// CHECK: ethosu.view %arg0 at <0 + [4 by 32, 2 by 0, 4 by 8, 2 by 0, 8 by 1]>
// CHECK-NOT: upscale
func.func @upscaling_with_a_stride_is_stored(%x: tensor<1x4x4x8xi8>) -> tensor<1x3x3x8xi8> {
  %0 = ethosu.pooling max %x kernel [2, 2] stride [3, 3] upscale nearest : (tensor<1x4x4x8xi8>) -> tensor<1x3x3x8xi8>
  return %0 : tensor<1x3x3x8xi8>
}

// CHECK-LABEL: @long_axis_is_tiled_with_overlap(
// CHECK: pad [1, 0, 0, 0] : (tensor<1x35009x1x1xi8>) -> tensor<1x35008x1x1xi8>
// CHECK: pad [0, 0, 1, 0] : (tensor<1x34993x1x1xi8>) -> tensor<1x34992x1x1xi8>
func.func @long_axis_is_tiled_with_overlap(%x: tensor<1x70000x1x1xi8>) -> tensor<1x70000x1x1xi8> {
  %0 = ethosu.pooling max %x kernel [3, 1] pad [1, 0, 1, 0] : (tensor<1x70000x1x1xi8>) -> tensor<1x70000x1x1xi8>
  return %0 : tensor<1x70000x1x1xi8>
}
