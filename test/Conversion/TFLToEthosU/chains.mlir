// RUN: ethosu-opt %s --tfl-to-ethosu --ethosu-attach-system=accelerator-config=ethos-u55-128 \
// RUN:   --ethosu-simplify | FileCheck %s

!x = !quant.uniform<i8:f32, 0.0625:3>
!unit = !quant.uniform<i8:f32, 0.00390625:-128>

// CHECK-LABEL: @chain_that_branches_is_one_table(
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    ethosu.identity {{.+}}activation = table
// CHECK-NEXT:    quant.scast
func.func @chain_that_branches_is_one_table(%x: tensor<4x!x>) -> tensor<4x!x> {
  %c = tfl.pseudo_const dense<9> : tensor<i8> as !x
  %0 = tfl.squared_difference %x, %c : (tensor<4x!x>, tensor<!x>) -> tensor<4x!x>
  %1 = tfl.logistic %0 : (tensor<4x!x>) -> tensor<4x!unit>
  %y = tfl.mul %x, %1 : (tensor<4x!x>, tensor<4x!unit>) -> tensor<4x!x>
  return %y : tensor<4x!x>
}

// CHECK-LABEL: @minimum_with_a_scalar_is_a_clamp(
// CHECK-NEXT:    quant.scast
// CHECK-NEXT:    ethosu.identity {{.+}}min = 3, max = 99>
// CHECK-NEXT:    quant.scast
func.func @minimum_with_a_scalar_is_a_clamp(%x: tensor<4x!x>) -> tensor<4x!x> {
  %c = tfl.pseudo_const dense<99> : tensor<i8> as !x
  %0 = tfl.minimum %x, %c : (tensor<4x!x>, tensor<!x>) -> tensor<4x!x>
  %y = tfl.relu %0 : (tensor<4x!x>) -> tensor<4x!x>
  return %y : tensor<4x!x>
}

// CHECK-LABEL: @one_small_op_is_not_worth_a_table(
// CHECK:         ethosu.binary_elementwise mul
// CHECK-NOT:     activation = table
func.func @one_small_op_is_not_worth_a_table(%x: tensor<4x!x>) -> tensor<4x!x> {
  %y = tfl.mul %x, %x : (tensor<4x!x>, tensor<4x!x>) -> tensor<4x!x>
  return %y : tensor<4x!x>
}
