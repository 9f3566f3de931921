// RUN: ethosu-opt %s --ethosu-attach-system --tfl-to-ethosu | ethosu-opt | FileCheck %s

!q = !quant.uniform<i8:f32, 0.5>
!wide = !quant.uniform<i16:f32, 0.5>

// CHECK-LABEL: @unsupported_is_the_default(
// CHECK-NEXT:    tfl.floor_div {{.*}} {ethosu.cpu_reason = "the NPU cannot divide, {{[^"]*}}"} :
func.func @unsupported_is_the_default(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tfl.floor_div %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @inexact(
// CHECK-NEXT:    tfl.rsqrt {{.*}} ethosu.refusal = #ethosu.refusal<inexact>
func.func @inexact(%x: tensor<4x!wide>) -> tensor<4x!wide> {
  %y = tfl.rsqrt %x : (tensor<4x!wide>) -> tensor<4x!wide>
  return %y : tensor<4x!wide>
}

// CHECK-LABEL: @invalid(
// CHECK:         tfl.gather {{.*}} ethosu.refusal = #ethosu.refusal<invalid>
func.func @invalid(%x: tensor<4x!q>) -> tensor<1x!q> {
  %four = tfl.pseudo_const dense<4> : tensor<1xi32>
  %y = tfl.gather %x, %four : (tensor<4x!q>, tensor<1xi32>) -> tensor<1x!q>
  return %y : tensor<1x!q>
}

// CHECK-LABEL: @no_scale(
// CHECK-NEXT:    tfl.relu {{.*}} ethosu.refusal = #ethosu.refusal<no_scale>
func.func @no_scale(%x: tensor<4xi8>) -> tensor<4xi8> {
  %y = tfl.relu %x : (tensor<4xi8>) -> tensor<4xi8>
  return %y : tensor<4xi8>
}
