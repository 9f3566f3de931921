// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-fit | FileCheck %s
// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-fit=disable-patterns=fill-lanes \
// RUN:   | FileCheck %s --check-prefix=OFF

// CHECK-LABEL: @strided_columns_become_channels(
// CHECK:         ethosu.conv2d {{.*}} stride [2, 1] : (tensor<1x16x8x4xi8>, tensor<8x4x2x4xi8>)
// OFF:           ethosu.conv2d %arg0, %{{[0-9]+}} stride [2, 2] : (tensor<1x16x16x2xi8>,
func.func @strided_columns_become_channels(%x: tensor<1x16x16x2xi8>) -> tensor<1x7x7x8xi8> {
  %w = ethosu.constant dense<1> : tensor<8x4x4x2xi8>
  %y = ethosu.conv2d %x, %w stride [2, 2]
      : (tensor<1x16x16x2xi8>, tensor<8x4x4x2xi8>) -> tensor<1x7x7x8xi8>
  return %y : tensor<1x7x7x8xi8>
}
