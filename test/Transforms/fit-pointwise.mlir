// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-fit=disable-patterns=fill-micro-blocks \
// RUN:   --mlir-print-elementsattrs-with-hex-if-larger=-1 | FileCheck %s

!i8 = tensor<1x2x2x16xi8>
!i16 = tensor<1x2x2x16xi16>
!i32 = tensor<1x2x2x16xi32>

// CHECK-LABEL: @greater_clamps_a_difference(
// CHECK-NEXT:    ethosu.binary_elementwise sub %arg0, %arg1 output <min = 0, max = 1> :
// CHECK-NEXT:    return
func.func @greater_clamps_a_difference(%a: !i32, %b: !i32) -> !i8 {
  %y = ethosu.compare gt %a, %b : (!i32, !i32) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @greater_or_equal_adds_one_first(
// CHECK-NEXT:    ethosu.binary_elementwise sub %arg0 as <zero_point = -3>, %arg1
// CHECK-SAME:      output <zero_point = 1, min = 0, max = 1> :
func.func @greater_or_equal_adds_one_first(%a: !i8, %b: !i8) -> !i8 {
  %y = ethosu.compare ge %a as <zero_point = -3>, %b : (!i8, !i8) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @equal_looks_up_a_difference(
// CHECK-NEXT:    ethosu.binary_elementwise sub %arg0, %arg1
// CHECK-SAME:      table = dense<[{{(0, ){128}1(, 0){127}\]}}>
func.func @equal_looks_up_a_difference(%a: !i16, %b: !i16) -> !i8 {
  %y = ethosu.compare eq %a, %b : (!i16, !i16) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @select_adds_two_products(
// CHECK-NEXT:    %[[A:.+]] = ethosu.binary_elementwise mul %arg1, %arg0 :
// CHECK-NEXT:    %[[ONE:.+]] = ethosu.constant dense<1>
// CHECK-NEXT:    %[[NOT:.+]] = ethosu.binary_elementwise sub %[[ONE]], %arg0 :
// CHECK-NEXT:    %[[B:.+]] = ethosu.binary_elementwise mul %arg2, %[[NOT]] :
// CHECK-NEXT:    ethosu.binary_elementwise add %[[A]], %[[B]] :
func.func @select_adds_two_products(%c: !i8, %a: !i8, %b: !i8) -> !i8 {
  %y = ethosu.select %c, %a, %b : (!i8, !i8, !i8) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @booleans_need_no_table(
// CHECK-NEXT:    %[[ONE:.+]] = ethosu.constant dense<1>
// CHECK-NEXT:    %[[AND:.+]] = ethosu.binary_elementwise min %arg0, %arg1 :
// CHECK-NEXT:    %[[OR:.+]] = ethosu.binary_elementwise max %[[AND]], %arg1 :
// CHECK-NEXT:    ethosu.binary_elementwise sub %[[ONE]], %[[OR]] :
func.func @booleans_need_no_table(%a: !i8, %b: !i8) -> !i8 {
  %one = ethosu.constant dense<1> : tensor<1x1x1x1xi8>
  %0 = ethosu.logic and boolean %a, %b : (!i8, !i8) -> !i8
  %1 = ethosu.logic or boolean %0, %b : (!i8, !i8) -> !i8
  %y = ethosu.logic xor boolean %1, %one : (!i8, tensor<1x1x1x1xi8>) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @bytes_are_combined_by_nibbles(
// CHECK-COUNT-2: ethosu.binary_elementwise add {{.*}} operands <factors 16, 1>
// CHECK:         ethosu.binary_elementwise add %{{[0-9]+}}, %{{[0-9]+}} output <rounding = natural> :
// CHECK-NEXT:    return
func.func @bytes_are_combined_by_nibbles(%a: !i8, %b: !i8) -> !i8 {
  %y = ethosu.logic and %a, %b : (!i8, !i8) -> !i8
  return %y : !i8
}

// The reciprocal is 2^33 / 7, and the remainder is taken away in parts of 3 and 4.
// CHECK-LABEL: @division_multiplies_and_corrects(
// CHECK:         %[[RECIPROCAL:.+]] = ethosu.constant dense<1227133513>
// CHECK-NEXT:    %[[Q:.+]] = ethosu.binary_elementwise mul %arg0, %[[RECIPROCAL]] scale <1, 33>
// CHECK:         ethosu.constant dense<3>
// CHECK:         ethosu.constant dense<4>
// CHECK:         ethosu.binary_elementwise add %[[Q]],
// CHECK-NEXT:    return
func.func @division_multiplies_and_corrects(%x: !i32) -> !i32 {
  %seven = ethosu.constant dense<7> : tensor<1x1x1x1xi32>
  %y = ethosu.divide floor %x, %seven : (!i32, tensor<1x1x1x1xi32>) -> !i32
  return %y : !i32
}

// CHECK-LABEL: @right_shift_undoes_the_rounding(
// CHECK:         %[[HALF:.+]] = ethosu.constant dense<-8>
// CHECK-NEXT:    %[[LESS:.+]] = ethosu.binary_elementwise add %arg0, %[[HALF]]
// CHECK-NEXT:    ethosu.binary_elementwise shr %[[LESS]],
func.func @right_shift_undoes_the_rounding(%x: !i32) -> !i32 {
  %four = ethosu.constant dense<4> : tensor<1x1x1x1xi32>
  %y = ethosu.wrapping shr %x, %four : (!i32, tensor<1x1x1x1xi32>) -> !i32
  return %y : !i32
}

// CHECK-LABEL: @wrapping_product_is_made_of_halves(
// CHECK-COUNT-3: ethosu.binary_elementwise mul {{.*}} : (tensor<{{.*}}xi16>, tensor<1x2x2x16xi16>) -> tensor<1x2x2x16xi32>
// CHECK:         %[[HALVES:.+]] = ethosu.assemble
// CHECK-NEXT:    ethosu.bitcast %[[HALVES]] : {{.*}} -> tensor<1x2x2x16xi32>
func.func @wrapping_product_is_made_of_halves(%a: !i32, %b: !i32) -> !i32 {
  %y = ethosu.wrapping mul %a, %b : (!i32, !i32) -> !i32
  return %y : !i32
}

// CHECK-LABEL: @narrowing_cast_takes_the_low_bytes(
// CHECK-NEXT:    %[[BYTES:.+]] = ethosu.bitcast %arg0 : {{.*}} -> tensor<64x4xi8>
// CHECK-NEXT:    ethosu.view %[[BYTES]] at <0 + [64 by 4]>
func.func @narrowing_cast_takes_the_low_bytes(%x: !i32) -> !i8 {
  %y = ethosu.cast %x : (!i32) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @cast_to_64_bits_appends_the_sign(
// CHECK:         %[[HALVES:.+]] = ethosu.assemble %{{[0-9]+}} at <0 + [64 by 2]>, %{{[0-9]+}} at <1 + [64 by 2]>
// CHECK-NEXT:    ethosu.bitcast %[[HALVES]] : {{.*}} -> tensor<1x2x2x16xi64>
func.func @cast_to_64_bits_appends_the_sign(%x: !i32) -> tensor<1x2x2x16xi64> {
  %y = ethosu.cast %x : (!i32) -> tensor<1x2x2x16xi64>
  return %y : tensor<1x2x2x16xi64>
}

// 300 is 256 + 44, and the low byte is stored less 128.
// CHECK-LABEL: @lookup_has_a_table_for_each_byte(
// CHECK-NEXT:    %[[HIGH:.+]] = ethosu.identity %arg0 {{.*}} table = dense<1> :
// CHECK-NEXT:    %[[LOW:.+]] = ethosu.identity %arg0 {{.*}} table = dense<-84> :
// CHECK-NEXT:    ethosu.binary_elementwise add %[[HIGH]], %[[LOW]] as <zero_point = -128>
// CHECK-SAME:      operands <factors 256, 1>
func.func @lookup_has_a_table_for_each_byte(%x: !i8) -> !i16 {
  %y = ethosu.lookup %x {table = dense<300> : tensor<256xi16>} : (!i8) -> !i16
  return %y : !i16
}

// CHECK-LABEL: @interpolation_weighs_two_entries(
// CHECK:         %[[INDEX:.+]] = ethosu.binary_elementwise sub %arg0, %{{[0-9]+}} scale <1, 7>
// CHECK:         %[[FRACTION:.+]] = ethosu.binary_elementwise sub %arg0, %[[INDEX]]
// CHECK-SAME:      operands <factors 1, 128>
// CHECK-COUNT-2: ethosu.identity %[[INDEX]] scale <128, 0> {{.*}} : tensor<513xi16>
// CHECK:         ethosu.binary_elementwise mul %{{[0-9]+}}, %[[FRACTION]]
// CHECK-NEXT:    ethosu.binary_elementwise add
func.func @interpolation_weighs_two_entries(%x: !i16) -> !i32 {
  %y = ethosu.lookup %x {table = dense<300> : tensor<513xi16>} : (!i16) -> !i32
  return %y : !i32
}

// The steepest slope is (15 - 7) / 8.
// CHECK-LABEL: @gentle_prelu_takes_two_ops(
// CHECK:         %[[BELOW:.+]] = ethosu.binary_elementwise mul %arg0
// CHECK-NEXT:    %[[Y:.+]] = ethosu.binary_elementwise max %arg0 {{.*}}, %[[BELOW]]
// CHECK-NEXT:    return %[[Y]]
func.func @gentle_prelu_takes_two_ops(%x: tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8> {
  %slopes = ethosu.constant dense<[[[[-20, 15]]]]> : tensor<1x1x1x2xi8>
  %y = ethosu.prelu %x as <zero_point = -3>, %slopes as <zero_point = 7>
      negative <1073741824, 33> output <zero_point = -3>
      : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x2x2x2xi8>
  return %y : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @steep_prelu_adds_its_halves(
// CHECK:         %[[NEGATIVES:.+]] = ethosu.identity %arg0 {{.*}} max = -3>
// CHECK:         %[[BELOW:.+]] = ethosu.binary_elementwise mul %[[NEGATIVES]]
// CHECK:         %[[ABOVE:.+]] = ethosu.identity %arg0 {{.*}} min = -3>
// CHECK:         ethosu.binary_elementwise add %[[ABOVE]] {{.*}}, %[[BELOW]]
func.func @steep_prelu_adds_its_halves(%x: tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8> {
  %slopes = ethosu.constant dense<[[[[-20, 16]]]]> : tensor<1x1x1x2xi8>
  %y = ethosu.prelu %x as <zero_point = -3>, %slopes as <zero_point = 7>
      negative <1073741824, 33> output <zero_point = -3>
      : (tensor<1x2x2x2xi8>, tensor<1x1x1x2xi8>) -> tensor<1x2x2x2xi8>
  return %y : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @narrow_rescale_is_a_depthwise_convolution(
// CHECK-NEXT:    %[[ONES:.+]] = ethosu.constant dense<1> : tensor<2x1x1x1xi8>
// CHECK-NEXT:    ethosu.depthwise_conv2d %arg0 as <zero_point = -3>, %[[ONES]]
// CHECK-SAME:      bias [1, 2] multiplier [3, 5] shift [4, 6]
func.func @narrow_rescale_is_a_depthwise_convolution(%x: tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8> {
  %y = ethosu.rescale %x as <zero_point = -3> bias [1, 2] multiplier [3, 5] shift [4, 6]
      : (tensor<1x2x2x2xi8>) -> tensor<1x2x2x2xi8>
  return %y : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @wide_rescale_has_a_product_for_each_shift(
// CHECK:         ethosu.constant dense<[1, 2]>
// CHECK:         %[[SUMS:.+]] = ethosu.binary_elementwise add %arg0,
// CHECK:         ethosu.constant dense<[3, 0]>
// CHECK:         %[[A:.+]] = ethosu.binary_elementwise mul %[[SUMS]], %{{[0-9]+}} scale <1, 4>
// CHECK:         ethosu.constant dense<[0, 5]>
// CHECK:         %[[B:.+]] = ethosu.binary_elementwise mul %[[SUMS]], %{{[0-9]+}} scale <1, 6>
// CHECK:         ethosu.binary_elementwise add %[[A]], %[[B]] {{.*}} -> tensor<1x2x2x2xi8>
func.func @wide_rescale_has_a_product_for_each_shift(%x: tensor<1x2x2x2xi32>)
    -> tensor<1x2x2x2xi8> {
  %y = ethosu.rescale %x bias [1, 2] multiplier [3, 5] shift [4, 6]
      : (tensor<1x2x2x2xi32>) -> tensor<1x2x2x2xi8>
  return %y : tensor<1x2x2x2xi8>
}

// CHECK-LABEL: @all_ones_may_come_first(
// CHECK:         ethosu.binary_elementwise sub %{{[0-9]+}}, %arg0 :
func.func @all_ones_may_come_first(%a: tensor<1x2x2x8xi16>) -> tensor<1x2x2x8xi16> {
  %ones = ethosu.constant dense<-1> : tensor<1x1x1x1xi16>
  %y = ethosu.logic xor %ones, %a : (tensor<1x1x1x1xi16>, tensor<1x2x2x8xi16>) -> tensor<1x2x2x8xi16>
  return %y : tensor<1x2x2x8xi16>
}
