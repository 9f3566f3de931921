// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

!x = !quant.uniform<i8:f32, 0.5:-3>
!w = !quant.uniform<i8:f32, 0.25>
!y = !quant.uniform<i8:f32, 1.0:5>

// CHECK-LABEL: @same_padding_and_channel_scales(
// CHECK:         ethosu.conv2d {{.+}} as <zero_point = -3>, {{.+}} stride [2, 2] pad [0, 0, 1, 1]
// CHECK-SAME:      bias [7, -9] multiplier [1073741824, 1610612736] shift [33, 32]
// CHECK-SAME:      output <zero_point = 5, min = 5, max = 11>
!channels = !quant.uniform<i8:f32:0, {0.25, 0.75}>
func.func @same_padding_and_channel_scales(%x: tensor<1x8x8x3x!x>) -> tensor<1x4x4x2x!y> {
  %w = tfl.pseudo_const dense<1> : tensor<2x3x3x3xi8> as !channels
  %b = tfl.pseudo_const dense<[7, -9]> : tensor<2xi32>
  %y = tfl.conv_2d %x, %w, %b
      {padding = "SAME", stride_h = 2, stride_w = 2, fused_activation_function = "RELU6"}
      : (tensor<1x8x8x3x!x>, tensor<2x3x3x3x!channels>, tensor<2xi32>) -> tensor<1x4x4x2x!y>
  return %y : tensor<1x4x4x2x!y>
}

// CHECK-LABEL: @depthwise_weights_are_a_view(
// CHECK:         %[[W:.+]] = ethosu.view {{.+}} at <0 + [4 by 1, 9 by 4]>
// CHECK:         ethosu.depthwise_conv2d {{.+}}, %[[W]] multiplier
func.func @depthwise_weights_are_a_view(%x: tensor<1x3x3x2x!x>) -> tensor<1x1x1x4x!y> {
  %w = tfl.pseudo_const dense<1> : tensor<1x3x3x4xi8> as !w
  %none = tfl.no_value
  %y = tfl.depthwise_conv_2d %x, %w, %none {padding = "VALID", depth_multiplier = 2}
      : (tensor<1x3x3x2x!x>, tensor<1x3x3x4x!w>, none) -> tensor<1x1x1x4x!y>
  return %y : tensor<1x1x1x4x!y>
}

// CHECK-LABEL: @int64_bias_takes_a_short_multiplier(
// CHECK:         ethosu.conv2d {{.+}} bias [68719476736] multiplier [16384] shift [16]
// CHECK-SAME:      output <rounding = natural> : (tensor<1x1x5x4xi16>
!wide = !quant.uniform<i16:f32, 0.5>
func.func @int64_bias_takes_a_short_multiplier(%x: tensor<5x4x!wide>) -> tensor<5x1x!wide> {
  %w = tfl.pseudo_const dense<1> : tensor<1x4xi8> as !w
  %b = tfl.pseudo_const dense<68719476736> : tensor<1xi64>
  %y = tfl.fully_connected %x, %w, %b
      : (tensor<5x4x!wide>, tensor<1x4x!w>, tensor<1xi64>) -> tensor<5x1x!wide>
  return %y : tensor<5x1x!wide>
}

// CHECK-LABEL: @int4_weights_are_unpacked(
// CHECK:         ethosu.constant dense<{{\[\[}}1, -8, 7]]> : tensor<1x3xi8>
!nibble = !quant.uniform<i4:f32, 0.25>
func.func @int4_weights_are_unpacked(%x: tensor<1x3x!x>) -> tensor<1x1x!y> {
  %w = tfl.pseudo_const dense<[[1, -8, 7]]> : tensor<1x3xi4> as !nibble
  %none = tfl.no_value
  %y = tfl.fully_connected %x, %w, %none
      : (tensor<1x3x!x>, tensor<1x3x!nibble>, none) -> tensor<1x1x!y>
  return %y : tensor<1x1x!y>
}

// CHECK-LABEL: @batches_become_dilation(
// CHECK-NEXT:    %[[X:.+]] = quant.scast
// CHECK-NEXT:    ethosu.constant
// CHECK-NEXT:    %[[Y:.+]] = ethosu.conv2d %[[X]] {{.+}} dilation [2, 2] pad [2, 2, 2, 2]
// CHECK-NEXT:    quant.scast %[[Y]]
func.func @batches_become_dilation(%x: tensor<1x5x6x1x!x>) -> tensor<1x5x6x1x!y> {
  %block = tfl.pseudo_const dense<2> : tensor<2xi32>
  %pads = tfl.pseudo_const dense<[[2, 3], [2, 2]]> : tensor<2x2xi32>
  %crops = tfl.pseudo_const dense<[[0, 1], [0, 0]]> : tensor<2x2xi32>
  %w = tfl.pseudo_const dense<1> : tensor<1x3x3x1xi8> as !w
  %none = tfl.no_value
  %0 = tfl.space_to_batch_nd %x, %block, %pads
      : (tensor<1x5x6x1x!x>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<4x5x5x1x!x>
  %1 = tfl.conv_2d %0, %w, %none {padding = "VALID"}
      : (tensor<4x5x5x1x!x>, tensor<1x3x3x1x!w>, none) -> tensor<4x3x3x1x!y>
  %y = tfl.batch_to_space_nd %1, %block, %crops
      : (tensor<4x3x3x1x!y>, tensor<2xi32>, tensor<2x2xi32>) -> tensor<1x5x6x1x!y>
  return %y : tensor<1x5x6x1x!y>
}

// CHECK-LABEL: @transpose_conv_drops_its_padding(
// CHECK:         ethosu.transpose_conv2d %{{[0-9]+}} as <zero_point = -3>, %{{[0-9]+}}
// CHECK-SAME:      stride [2, 2] offset [-1, 0]
// CHECK-SAME:      bias [7, -9] multiplier [1073741824] shift [33] output <zero_point = 5> :
func.func @transpose_conv_drops_its_padding(%x: tensor<1x2x2x3x!x>) -> tensor<1x4x4x2x!y> {
  %shape = tfl.pseudo_const dense<[1, 4, 4, 2]> : tensor<4xi32>
  %w = tfl.pseudo_const dense<1> : tensor<2x4x3x3xi8> as !w
  %b = tfl.pseudo_const dense<[7, -9]> : tensor<2xi32>
  %y = tfl.transpose_conv %shape, %w, %x, %b {padding = "SAME", stride_h = 2, stride_w = 2}
      : (tensor<4xi32>, tensor<2x4x3x3x!w>, tensor<1x2x2x3x!x>, tensor<2xi32>) -> tensor<1x4x4x2x!y>
  return %y : tensor<1x4x4x2x!y>
}

// CHECK-LABEL: @batch_matmul_transposes_by_a_view(
// CHECK:         %[[B:.+]] = ethosu.view %{{[0-9]+}} at <0 + [2 by 20, 4 by 1, 5 by 4]>
// CHECK:         ethosu.matmul %{{[0-9]+}} as <zero_point = -3>, %[[B]] as <zero_point = 5>
// CHECK-SAME:      multiplier [1073741824] shift [31] output <zero_point = 5> :
func.func @batch_matmul_transposes_by_a_view(%a: tensor<2x3x4x!x>, %b: tensor<2x5x4x!y>)
    -> tensor<2x3x5x!y> {
  %y = tfl.batch_matmul %a, %b {adj_y = true}
      : (tensor<2x3x4x!x>, tensor<2x5x4x!y>) -> tensor<2x3x5x!y>
  return %y : tensor<2x3x5x!y>
}
