// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// CHECK-LABEL: @pads_of_one_value_merge(
// CHECK-NEXT:    ethosu.pad %arg0 before [3] value 5 : tensor<4xi8> -> tensor<9xi8>
func.func @pads_of_one_value_merge(%x: tensor<4xi8>) -> tensor<9xi8> {
  %0 = ethosu.pad %x before [1] value 5 : tensor<4xi8> -> tensor<6xi8>
  %1 = ethosu.pad %0 before [2] value 5 : tensor<6xi8> -> tensor<9xi8>
  return %1 : tensor<9xi8>
}

// CHECK-LABEL: @pads_of_two_values_stay(
// CHECK-COUNT-2: ethosu.pad
func.func @pads_of_two_values_stay(%x: tensor<4xi8>) -> tensor<9xi8> {
  %0 = ethosu.pad %x before [1] value 5 : tensor<4xi8> -> tensor<6xi8>
  %1 = ethosu.pad %0 before [2] value 6 : tensor<6xi8> -> tensor<9xi8>
  return %1 : tensor<9xi8>
}
