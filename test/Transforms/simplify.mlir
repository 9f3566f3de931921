// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-256 --ethosu-simplify | FileCheck %s

// CHECK-LABEL: @pad_becomes_padding(
// CHECK: ethosu.conv2d %arg0 as <zero_point = 5>, %{{.+}} pad [1, 1, 1, 1] : (
func.func @pad_becomes_padding(%x: tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x3x3x4xi8>
  %0 = ethosu.pad %x before [0, 1, 1, 0] value 5 : tensor<1x4x4x4xi8> -> tensor<1x6x6x4xi8>
  %1 = ethosu.conv2d %0 as <zero_point = 5>, %w : (tensor<1x6x6x4xi8>, tensor<4x3x3x4xi8>) -> tensor<1x4x4x4xi8>
  return %1 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @bias_makes_up_for_another_value(
// CHECK: ethosu.conv2d %arg0 as <zero_point = 5>, %{{.+}} pad [1, 1, 1, 1] bias [72]
func.func @bias_makes_up_for_another_value(%x: tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x3x3x4xi8>
  %0 = ethosu.pad %x before [0, 1, 1, 0] value 5 : tensor<1x4x4x4xi8> -> tensor<1x6x6x4xi8>
  %1 = ethosu.conv2d %0 as <zero_point = 3>, %w : (tensor<1x6x6x4xi8>, tensor<4x3x3x4xi8>) -> tensor<1x4x4x4xi8>
  return %1 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @average_counts_stored_padding(
// CHECK: ethosu.depthwise_conv2d %arg0 as <zero_point = 5>, %{{.+}} pad [1, 1, 1, 1] bias [45] multiplier [954437177] shift [33]
func.func @average_counts_stored_padding(%x: tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8> {
  %0 = ethosu.pad %x before [0, 1, 1, 0] value 5 : tensor<1x4x4x4xi8> -> tensor<1x6x6x4xi8>
  %1 = ethosu.pooling average %0 kernel [3, 3] : (tensor<1x6x6x4xi8>) -> tensor<1x4x4x4xi8>
  return %1 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @pad_that_can_be_the_maximum_stays(
// CHECK: ethosu.pad
func.func @pad_that_can_be_the_maximum_stays(%x: tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8> {
  %0 = ethosu.pad %x before [0, 1, 1, 0] value 5 : tensor<1x4x4x4xi8> -> tensor<1x6x6x4xi8>
  %1 = ethosu.pooling max %0 kernel [3, 3] : (tensor<1x6x6x4xi8>) -> tensor<1x4x4x4xi8>
  return %1 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @pad_below_a_clamp_becomes_padding(
// CHECK-NOT: ethosu.pad
// CHECK: ethosu.pooling max %{{.+}} kernel [3, 3] pad [1, 1, 1, 1]
func.func @pad_below_a_clamp_becomes_padding(%x: tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8> {
  %0 = ethosu.unary_elementwise abs %x output <min = 5> : (tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8>
  %1 = ethosu.pad %0 before [0, 1, 1, 0] value 5 : tensor<1x4x4x4xi8> -> tensor<1x6x6x4xi8>
  %2 = ethosu.pooling max %1 kernel [3, 3] : (tensor<1x6x6x4xi8>) -> tensor<1x4x4x4xi8>
  return %2 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @padded_channels_need_no_weights(
// CHECK: ethosu.conv2d %arg0, {{.+}} tensor<4x1x1x3xi8>)
func.func @padded_channels_need_no_weights(%x: tensor<1x4x4x3xi8>) -> tensor<1x4x4x4xi8> {
  %w = ethosu.constant dense<1> : tensor<4x1x1x8xi8>
  %0 = ethosu.pad %x before [0, 0, 0, 0] value 0 : tensor<1x4x4x3xi8> -> tensor<1x4x4x8xi8>
  %1 = ethosu.conv2d %0, %w : (tensor<1x4x4x8xi8>, tensor<4x1x1x8xi8>) -> tensor<1x4x4x4xi8>
  return %1 : tensor<1x4x4x4xi8>
}

// CHECK-LABEL: @addition_is_split_at_the_padding(
// CHECK-NOT: ethosu.pad
// CHECK: ethosu.binary_elementwise add %arg0, {{.+}} -> tensor<4x3xi8>
// CHECK: ethosu.constant dense<9> : tensor<1x1xi8>
// CHECK-NEXT: ethosu.binary_elementwise add {{.+}} -> tensor<4x5xi8>
func.func @addition_is_split_at_the_padding(%x: tensor<4x3xi8>, %y: tensor<4x8xi8>) -> tensor<4x8xi8> {
  %0 = ethosu.pad %x before [0, 0] value 9 : tensor<4x3xi8> -> tensor<4x8xi8>
  %1 = ethosu.binary_elementwise add %0, %y : (tensor<4x8xi8>, tensor<4x8xi8>) -> tensor<4x8xi8>
  return %1 : tensor<4x8xi8>
}

// CHECK-LABEL: @clamp_fuses_through_a_reshape(
// CHECK-NEXT: mul %arg0, %arg1 output <zero_point = 3, min = 0, max = 91> : (
// CHECK-NEXT: ethosu.view %{{.+}} {other.name = "result"}
// CHECK-NEXT: return
func.func @clamp_fuses_through_a_reshape(%x: tensor<2x4xi8>, %y: tensor<2x4xi8>) -> tensor<8xi8> {
  %0 = ethosu.binary_elementwise mul %x, %y output <zero_point = 2, max = 90> {other.name = "product"} : (tensor<2x4xi8>, tensor<2x4xi8>) -> tensor<2x4xi8>
  %1 = ethosu.view %0 : tensor<2x4xi8> -> tensor<8xi8>
  %2 = ethosu.identity %1 output <zero_point = 1, min = 0> {other.name = "result"} : (tensor<8xi8>) -> tensor<8xi8>
  return %2 : tensor<8xi8>
}

// CHECK-LABEL: @rescales_compose_into_a_table(
// CHECK-NEXT: mul %arg0, %arg1 output <activation = table, table = dense<"0x0001010202
// CHECK-NEXT: return
func.func @rescales_compose_into_a_table(%x: tensor<8xi8>, %y: tensor<8xi8>) -> tensor<8xi8> {
  %0 = ethosu.binary_elementwise mul %x, %y : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  %1 = ethosu.identity %0 scale <1, 1> : (tensor<8xi8>) -> tensor<8xi8>
  %2 = ethosu.identity %1 output <zero_point = 64> : (tensor<8xi8>) -> tensor<8xi8>
  return %2 : tensor<8xi8>
}

// CHECK-LABEL: @shared_producer_keeps_its_output(
// CHECK-NEXT: mul %arg0, %arg1 : (
// CHECK-NEXT: ethosu.identity
func.func @shared_producer_keeps_its_output(%x: tensor<8xi8>, %y: tensor<8xi8>) -> tensor<8xi8> {
  %0 = ethosu.binary_elementwise mul %x, %y : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  %1 = ethosu.identity %0 output <min = 9> : (tensor<8xi8>) -> tensor<8xi8>
  %2 = ethosu.binary_elementwise add %0, %y : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  %3 = ethosu.binary_elementwise add %1, %2 : (tensor<8xi8>, tensor<8xi8>) -> tensor<8xi8>
  return %3 : tensor<8xi8>
}

// CHECK-LABEL: @rescale_of_16_bits_stays(
// CHECK: ethosu.identity
func.func @rescale_of_16_bits_stays(%x: tensor<8xi16>) -> tensor<8xi16> {
  %0 = ethosu.unary_elementwise abs %x : (tensor<8xi16>) -> tensor<8xi16>
  %1 = ethosu.identity %0 scale <1, 1> : (tensor<8xi16>) -> tensor<8xi16>
  return %1 : tensor<8xi16>
}

// CHECK-LABEL: @clamp_fuses_into_each_piece(
// CHECK-COUNT-2: mul %arg{{.}}, %arg2 output <max = 6>
// CHECK-NOT: ethosu.identity
func.func @clamp_fuses_into_each_piece(%x: tensor<8xi8>, %y: tensor<4xi8>, %z: tensor<1xi8>) -> tensor<12xi8> {
  %0 = ethosu.binary_elementwise mul %x, %z : (tensor<8xi8>, tensor<1xi8>) -> tensor<8xi8>
  %1 = ethosu.binary_elementwise mul %y, %z : (tensor<4xi8>, tensor<1xi8>) -> tensor<4xi8>
  %2 = ethosu.assemble %0 at <0 + [8 by 1]>, %1 at <8 + [4 by 1]> : (tensor<8xi8>, tensor<4xi8>) -> tensor<12xi8>
  %3 = ethosu.identity %2 output <max = 6> : (tensor<12xi8>) -> tensor<12xi8>
  return %3 : tensor<12xi8>
}

// CHECK-LABEL: @conversion_becomes_an_input_format(
// CHECK-NEXT: ethosu.pooling max %arg0 as <zero_point = 127, is_unsigned = true>
func.func @conversion_becomes_an_input_format(%x: tensor<1x4x4x4xi8>) -> tensor<1x1x1x4xi8> {
  %0 = ethosu.identity %x as <zero_point = 128, is_unsigned = true> : (tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8>
  %1 = ethosu.pooling max %0 as <zero_point = -1> kernel [4, 4] output <is_unsigned = true>
      : (tensor<1x4x4x4xi8>) -> tensor<1x1x1x4xi8>
  return %1 : tensor<1x1x1x4xi8>
}

// CHECK-LABEL: @pool_keeps_one_type(
// CHECK-NEXT: %[[SIGNED:.+]] = ethosu.identity %arg0
// CHECK-NEXT: ethosu.pooling max %[[SIGNED]]
func.func @pool_keeps_one_type(%x: tensor<1x4x4x4xi8>) -> tensor<1x1x1x4xi8> {
  %0 = ethosu.identity %x as <zero_point = 128, is_unsigned = true> : (tensor<1x4x4x4xi8>) -> tensor<1x4x4x4xi8>
  %1 = ethosu.pooling max %0 as <zero_point = -1> kernel [4, 4] : (tensor<1x4x4x4xi8>) -> tensor<1x1x1x4xi8>
  return %1 : tensor<1x1x1x4xi8>
}

// In 8 bits, all of this would become one table.
// CHECK-LABEL: @copies_and_equal_ops_go(
// CHECK-NEXT: %[[ABS:.+]] = ethosu.unary_elementwise abs %arg0
// CHECK-NEXT: add %[[ABS]], %[[ABS]]
func.func @copies_and_equal_ops_go(%x: tensor<8xi16>) -> tensor<8xi16> {
  %0 = ethosu.identity %x : (tensor<8xi16>) -> tensor<8xi16>
  %1 = ethosu.unary_elementwise abs %0 : (tensor<8xi16>) -> tensor<8xi16>
  %2 = ethosu.unary_elementwise abs %x : (tensor<8xi16>) -> tensor<8xi16>
  %3 = ethosu.binary_elementwise add %1, %2 : (tensor<8xi16>, tensor<8xi16>) -> tensor<8xi16>
  return %3 : tensor<8xi16>
}

// CHECK-LABEL: @transposes_cancel_across_elementwise_ops(
// CHECK-NOT: ethosu.view %{{.+}} at
// CHECK: return
func.func @transposes_cancel_across_elementwise_ops(%x: tensor<3x4xi8>, %y: tensor<4x1xi8>) -> tensor<3x4xi8> {
  %0 = ethosu.view %x at <0 + [4 by 1, 3 by 4]> : tensor<3x4xi8> -> tensor<4x3xi8>
  %1 = ethosu.unary_elementwise abs %0 : (tensor<4x3xi8>) -> tensor<4x3xi8>
  %2 = ethosu.binary_elementwise mul %0, %1 : (tensor<4x3xi8>, tensor<4x3xi8>) -> tensor<4x3xi8>
  %3 = ethosu.binary_elementwise add %2, %y : (tensor<4x3xi8>, tensor<4x1xi8>) -> tensor<4x3xi8>
  %4 = ethosu.view %3 at <0 + [3 by 1, 4 by 3]> : tensor<4x3xi8> -> tensor<3x4xi8>
  return %4 : tensor<3x4xi8>
}

// CHECK-LABEL: @lone_transpose_stays(
// CHECK-NEXT: ethosu.view
// CHECK-NEXT: ethosu.identity
func.func @lone_transpose_stays(%x: tensor<3x4xi8>) -> tensor<4x3xi32> {
  %0 = ethosu.view %x at <0 + [4 by 1, 3 by 4]> : tensor<3x4xi8> -> tensor<4x3xi8>
  %1 = ethosu.identity %0 : (tensor<4x3xi8>) -> tensor<4x3xi32>
  return %1 : tensor<4x3xi32>
}

// CHECK-LABEL: @slice_reads_one_piece(
// CHECK-NEXT: ethosu.view %arg1 at <1 + [2 by 4, 2 by 1]>
func.func @slice_reads_one_piece(%x: tensor<2x4xi8>, %y: tensor<2x4xi8>) -> tensor<2x2xi8> {
  %0 = ethosu.assemble %x at <0 + [2 by 8, 4 by 1]>, %y at <4 + [2 by 8, 4 by 1]> : (tensor<2x4xi8>, tensor<2x4xi8>) -> tensor<2x8xi8>
  %1 = ethosu.view %0 at <5 + [2 by 8, 2 by 1]> : tensor<2x8xi8> -> tensor<2x2xi8>
  return %1 : tensor<2x2xi8>
}

// CHECK-LABEL: @slice_of_a_shared_assembly_reads_one_piece(
// CHECK: ethosu.view %arg1 at <1 + [2 by 1]>
func.func @slice_of_a_shared_assembly_reads_one_piece(%x: tensor<4xi8>, %y: tensor<4xi8>) -> (tensor<8xi8>, tensor<2xi8>) {
  %0 = ethosu.assemble %x at <0 + [4 by 1]>, %y at <4 + [4 by 1]> : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  %1 = ethosu.view %0 at <5 + [2 by 1]> : tensor<8xi8> -> tensor<2xi8>
  return %0, %1 : tensor<8xi8>, tensor<2xi8>
}

// CHECK-LABEL: @slice_reads_two_pieces(
// CHECK-NEXT: ethosu.assemble %arg1 at <0 + [4 by 1]>, %arg2 at <4 + [4 by 1]>
func.func @slice_reads_two_pieces(%x: tensor<4xi8>, %y: tensor<4xi8>, %z: tensor<4xi8>) -> tensor<8xi8> {
  %0 = ethosu.assemble %x at <0 + [4 by 1]>, %y at <4 + [4 by 1]>, %z at <8 + [4 by 1]> : (tensor<4xi8>, tensor<4xi8>, tensor<4xi8>) -> tensor<12xi8>
  %1 = ethosu.view %0 at <4 + [8 by 1]> : tensor<12xi8> -> tensor<8xi8>
  return %1 : tensor<8xi8>
}

// CHECK-LABEL: @assemblies_flatten(
// CHECK-NEXT: ethosu.assemble %arg2 at <0 + [8 by 2]>, %arg0 at <1 + [4 by 2]>, %arg1 at <9 + [4 by 2]>
func.func @assemblies_flatten(%x: tensor<4xi8>, %y: tensor<4xi8>, %z: tensor<8xi8>) -> tensor<16xi8> {
  %0 = ethosu.assemble %x at <0 + [4 by 1]>, %y at <4 + [4 by 1]> : (tensor<4xi8>, tensor<4xi8>) -> tensor<8xi8>
  %1 = ethosu.assemble %z at <0 + [8 by 2]>, %0 at <1 + [8 by 2]> : (tensor<8xi8>, tensor<8xi8>) -> tensor<16xi8>
  return %1 : tensor<16xi8>
}

// CHECK-LABEL: @repeated_operand_broadcasts(
// CHECK-NEXT: add %arg0, %arg1
func.func @repeated_operand_broadcasts(%x: tensor<3x4xi8>, %y: tensor<1x4xi8>) -> tensor<3x4xi8> {
  %0 = ethosu.view %y at <0 + [3 by 0, 4 by 1]> : tensor<1x4xi8> -> tensor<3x4xi8>
  %1 = ethosu.binary_elementwise add %x, %0 : (tensor<3x4xi8>, tensor<3x4xi8>) -> tensor<3x4xi8>
  return %1 : tensor<3x4xi8>
}

// CHECK-LABEL: @constant_channel_goes_into_the_bias(
// CHECK: ethosu.pooling max {{.+}} -> tensor<1x3x3x1xi8>
// CHECK: ethosu.conv2d {{.+}} bias [30]
func.func @constant_channel_goes_into_the_bias(%x: tensor<1x4x4x1xi8>) -> tensor<1x3x3x1xi8> {
  %v = ethosu.constant dense<[[[[1]]], [[[0]]]]> : tensor<2x1x1x1xi8>
  %w = ethosu.constant dense<[[[[2, 3]]]]> : tensor<1x1x1x2xi8>
  %0 = ethosu.conv2d %x, %v bias [0, 10] : (tensor<1x4x4x1xi8>, tensor<2x1x1x1xi8>) -> tensor<1x4x4x2xi8>
  %1 = ethosu.pooling max %0 kernel [2, 2] : (tensor<1x4x4x2xi8>) -> tensor<1x3x3x2xi8>
  %2 = ethosu.conv2d %1, %w : (tensor<1x3x3x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x3x3x1xi8>
  return %2 : tensor<1x3x3x1xi8>
}

// CHECK-LABEL: @constant_channel_before_padding_stays(
// CHECK: ethosu.conv2d {{.+}} -> tensor<1x4x4x2xi8>
func.func @constant_channel_before_padding_stays(%x: tensor<1x4x4x1xi8>) -> tensor<1x4x4x1xi8> {
  %v = ethosu.constant dense<[[[[1]]], [[[0]]]]> : tensor<2x1x1x1xi8>
  %w = ethosu.constant dense<1> : tensor<1x1x2x2xi8>
  %0 = ethosu.conv2d %x, %v bias [0, 10] : (tensor<1x4x4x1xi8>, tensor<2x1x1x1xi8>) -> tensor<1x4x4x2xi8>
  %1 = ethosu.conv2d %0, %w pad [0, 1, 0, 0] : (tensor<1x4x4x2xi8>, tensor<1x1x2x2xi8>) -> tensor<1x4x4x1xi8>
  return %1 : tensor<1x4x4x1xi8>
}

// CHECK-LABEL: @other_dialects_are_left_alone(
// CHECK-COUNT-2: tfl.abs
// CHECK-NEXT: return
func.func @other_dialects_are_left_alone(%x: tensor<8xi8>) {
  %0 = tfl.abs %x : (tensor<8xi8>) -> tensor<8xi8>
  %1 = tfl.abs %x : (tensor<8xi8>) -> tensor<8xi8>
  %2 = ethosu.unary_elementwise abs %1 : (tensor<8xi8>) -> tensor<8xi8>
  return
}
