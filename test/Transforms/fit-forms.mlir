// Each pair of functions differs in a size, and so in the form that is fastest.

// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-128 --ethosu-fit \
// RUN:   | FileCheck %s --implicit-check-not=kept_form

// Trials are not counted.
// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-128 --ethosu-fit \
// RUN:   --mlir-pass-statistics -o /dev/null 2>&1 | FileCheck %s --check-prefix=COUNT
// COUNT-DAG: {{ }}1 convolve-transpose
// COUNT-DAG: {{ }}1 multiply-by-weights
// COUNT-DAG: {{ }}1 tabulate-lone-op

// CHECK-LABEL: @small_transpose_is_copied(
// CHECK-NEXT:    ethosu.view
// CHECK-NEXT:    return
func.func @small_transpose_is_copied(%x: tensor<4x4xi8>) -> tensor<4x4xi8> {
  %y = ethosu.view %x at <0 + [4 by 1, 4 by 4]> : tensor<4x4xi8> -> tensor<4x4xi8>
  return %y : tensor<4x4xi8>
}

// CHECK-LABEL:    @large_transpose_is_convolved(
// CHECK-COUNT-129: ethosu.conv2d
func.func @large_transpose_is_convolved(%x: tensor<1025x64xi8>) -> tensor<64x1025xi8> {
  %y = ethosu.view %x at <0 + [64 by 1, 1025 by 64]> : tensor<1025x64xi8> -> tensor<64x1025xi8>
  return %y : tensor<64x1025xi8>
}

// CHECK-LABEL: @few_pixels_are_multiplied(
// CHECK:         ethosu.binary_elementwise mul
func.func @few_pixels_are_multiplied(%x: tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi8> {
  %c = ethosu.constant dense<[[[[1, 2, 3, 4, 5, 6, 7, 8]]]]> : tensor<1x1x1x8xi8>
  %y = ethosu.binary_elementwise mul %x, %c : (tensor<1x2x2x8xi8>, tensor<1x1x1x8xi8>) -> tensor<1x2x2x8xi8>
  return %y : tensor<1x2x2x8xi8>
}

// CHECK-LABEL: @many_pixels_are_filtered(
// CHECK:         ethosu.depthwise_conv2d
func.func @many_pixels_are_filtered(%x: tensor<1x64x64x8xi8>) -> tensor<1x64x64x8xi8> {
  %c = ethosu.constant dense<[[[[1, 2, 3, 4, 5, 6, 7, 8]]]]> : tensor<1x1x1x8xi8>
  %y = ethosu.binary_elementwise mul %x, %c : (tensor<1x64x64x8xi8>, tensor<1x1x1x8xi8>) -> tensor<1x64x64x8xi8>
  return %y : tensor<1x64x64x8xi8>
}

// CHECK-LABEL: @few_bytes_are_added(
// CHECK:         ethosu.binary_elementwise add
func.func @few_bytes_are_added(%x: tensor<1x2x2x16xi8>) -> tensor<1x2x2x16xi8> {
  %c = ethosu.constant dense<3> : tensor<1x1x1x1xi8>
  %y = ethosu.binary_elementwise add %x, %c operands <scale_lhs 1234567891, 12> scale <1234567891, 50> : (tensor<1x2x2x16xi8>, tensor<1x1x1x1xi8>) -> tensor<1x2x2x16xi8>
  return %y : tensor<1x2x2x16xi8>
}

// CHECK-LABEL: @many_bytes_are_looked_up(
// CHECK:         ethosu.identity %arg0 output <activation = table
func.func @many_bytes_are_looked_up(%x: tensor<1x64x64x16xi8>) -> tensor<1x64x64x16xi8> {
  %c = ethosu.constant dense<3> : tensor<1x1x1x1xi8>
  %y = ethosu.binary_elementwise add %x, %c operands <scale_lhs 1234567891, 12> scale <1234567891, 50> : (tensor<1x64x64x16xi8>, tensor<1x1x1x1xi8>) -> tensor<1x64x64x16xi8>
  return %y : tensor<1x64x64x16xi8>
}
