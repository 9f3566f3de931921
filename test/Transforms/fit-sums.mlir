// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-fit=disable-patterns=fill-micro-blocks \
// RUN:   | FileCheck %s

!i8 = tensor<1x2x2x16xi8>
!i16 = tensor<1x2x2x16xi16>
!i32 = tensor<1x2x2x16xi32>

// CHECK-LABEL: @small_gains_are_factors(
// CHECK-NEXT:    ethosu.binary_elementwise sub %arg0, %arg1 operands <factors 3, 2> scale <1, 2> :
func.func @small_gains_are_factors(%a: !i8, %b: !i8) -> !i8 {
  %y = ethosu.scaled_add sub %a times <factor = 3>, %b times <factor = 2> scale <1, 2>
      : (!i8, !i8) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @add_scales_the_finer_operand(
// CHECK-NEXT:    ethosu.binary_elementwise add %arg0, %arg1 operands <scale_rhs 1500000000, 13>
// CHECK-SAME:      scale <1073741824, 49> :
func.func @add_scales_the_finer_operand(%a: !i8, %b: !i8) -> !i8 {
  %y = ethosu.scaled_add add %a times <factor = 524288>,
      %b times <factor = 1048576, multiplier = 1500000000, shift = 33, rounding = tfl>
      scale <1073741824, 49> : (!i8, !i8) -> !i8
  return %y : !i8
}

// CHECK-LABEL: @gains_that_both_round_take_32_bits(
// CHECK:         %[[A:.+]] = ethosu.binary_elementwise mul {{.*}} scale <1, 2>
// CHECK-SAME:      -> tensor<1x2x2x16xi32>
// CHECK:         %[[B:.+]] = ethosu.binary_elementwise mul {{.*}} scale <1, 3>
// CHECK-SAME:      -> tensor<1x2x2x16xi32>
// CHECK-NEXT:    ethosu.binary_elementwise add %[[A]], %[[B]] scale <1, 1> :
// CHECK-SAME:      -> tensor<1x2x2x16xi16>
func.func @gains_that_both_round_take_32_bits(%a: !i16, %b: !i16) -> !i16 {
  %y = ethosu.scaled_add add %a times <multiplier = 5, shift = 2>,
      %b times <multiplier = 7, shift = 3> scale <1, 1> : (!i16, !i16) -> !i16
  return %y : !i16
}

// CHECK-LABEL: @factors_with_a_wide_result_go_through_16_bits(
// CHECK-NEXT:    %[[SUM:.+]] = ethosu.binary_elementwise add %arg0, %arg1
// CHECK-SAME:      operands <factors 3, 2> : {{.*}} -> tensor<1x2x2x16xi16>
// CHECK:         ethosu.binary_elementwise mul %[[SUM]], {{.*}} -> tensor<1x2x2x16xi32>
func.func @factors_with_a_wide_result_go_through_16_bits(%a: !i8, %b: !i8) -> !i32 {
  %y = ethosu.binary_elementwise add %a, %b operands <factors 3, 2> : (!i8, !i8) -> !i32
  return %y : !i32
}

// With the zero point -1, the complement of a byte is its negative.
// CHECK-LABEL: @broadcast_minuend_makes_an_addition(
// CHECK-NEXT:    %[[ONES:.+]] = ethosu.constant dense<-1>
// CHECK-NEXT:    %[[NOT:.+]] = ethosu.binary_elementwise sub %[[ONES]], %arg1 :
// CHECK-NEXT:    ethosu.binary_elementwise add %arg0, %[[NOT]] as <zero_point = -1>
// CHECK-SAME:      operands <factors 3, 2>
func.func @broadcast_minuend_makes_an_addition(%a: tensor<1x1x1x16xi8>, %b: !i8) -> !i8 {
  %y = ethosu.binary_elementwise sub %a, %b operands <factors 3, 2>
      : (tensor<1x1x1x16xi8>, !i8) -> !i8
  return %y : !i8
}
