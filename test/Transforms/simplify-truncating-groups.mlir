// Groups that round differently are not one convolution.

// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-simplify | FileCheck %s

// CHECK: ethosu.conv2d {{.*}} output <rounding = truncate>
// CHECK: ethosu.conv2d
func.func @main(%x: tensor<1x1x4x2xi8>, %wide: tensor<8xi32>) -> (tensor<1x1x4x2xi8>, tensor<8xi8>) {
  %w = ethosu.constant dense<1> : tensor<1x1x1x1xi8>
  %a = ethosu.view %x at <0 + [4 by 2]> : tensor<1x1x4x2xi8> -> tensor<1x1x4x1xi8>
  %b = ethosu.view %x at <1 + [4 by 2]> : tensor<1x1x4x2xi8> -> tensor<1x1x4x1xi8>
  %p = ethosu.conv2d %a, %w shift [1] output <rounding = truncate> : (tensor<1x1x4x1xi8>, tensor<1x1x1x1xi8>) -> tensor<1x1x4x1xi8>
  %q = ethosu.conv2d %b, %w shift [1] : (tensor<1x1x4x1xi8>, tensor<1x1x1x1xi8>) -> tensor<1x1x4x1xi8>
  %y = ethosu.assemble %p at <0 + [4 by 2]>, %q at <1 + [4 by 2]> : (tensor<1x1x4x1xi8>, tensor<1x1x4x1xi8>) -> tensor<1x1x4x2xi8>
  %v = ethosu.compare gt %wide, %wide : (tensor<8xi32>, tensor<8xi32>) -> tensor<8xi8>
  return %y, %v : tensor<1x1x4x2xi8>, tensor<8xi8>
}
