// RUN: ethosu-opt %s --ethosu-attach-system --ethosu-outline --ethosu-cascade --ethosu-to-npu | FileCheck %s

!t = tensor<1x1x4x8xi8>

// Only IFM2 can broadcast, or be a scalar.
// CHECK-LABEL: npu.program @operands_npu0
// CHECK-NEXT: sub ifm <1x4x8 {{.*}} ifm2 <1x1x8 of i8, zero_point = 5, region = 0, {{.*}}> reversed ofm
// CHECK-NEXT: mul ifm <1x4x8 {{.*}} scalar -3 ofm {{.*}} scale <7, 4>
func.func @operands(%x: !t) -> !t {
  %row = ethosu.constant dense<[[[[1, 2, 3, 4, 5, 6, 7, 8]]]]> : tensor<1x1x1x8xi8>
  %one = ethosu.constant dense<-3> : tensor<1x1x1x1xi8>
  %0 = ethosu.binary_elementwise sub %row as <zero_point = 5>, %x : (tensor<1x1x1x8xi8>, !t) -> !t
  %1 = ethosu.binary_elementwise mul %0, %one scale <7, 4> : (!t, tensor<1x1x1x1xi8>) -> !t
  return %1 : !t
}

// The NPU divides by itself only where there is padding.
// CHECK-LABEL: npu.program @averages_npu0
// CHECK-NEXT: average_pool {{.*}} window [1, 3] pad [0, 1, 0, 1] scale <1, 0> rounding natural
// CHECK-NEXT: average_pool {{.*}} window [1, 3] scale <715827883, 31> rounding natural
func.func @averages(%x: !t) -> tensor<1x1x2x8xi8> {
  %0 = ethosu.pooling average %x kernel [1, 3] pad [0, 1, 0, 1] : (!t) -> !t
  %1 = ethosu.pooling average %0 kernel [1, 3] : (!t) -> tensor<1x1x2x8xi8>
  return %1 : tensor<1x1x2x8xi8>
}

// CHECK-LABEL: npu.program @wide_copy_npu0
// CHECK-NEXT: average_pool ifm <1x4x16 of i16, {{.*}} ofm <1x4x16 of i16,
func.func @wide_copy(%x: tensor<1x1x4x8xi32>) -> tensor<1x1x4x8xi32> {
  %0 = ethosu.identity %x : (tensor<1x1x4x8xi32>) -> tensor<1x1x4x8xi32>
  return %0 : tensor<1x1x4x8xi32>
}

// CHECK-LABEL: npu.program @movement_npu0 inputs {{\[}}
// CHECK-SAME: [[#IN:]]] outputs {{\[}}[[#OUT:]]]
// CHECK-NEXT: abs ifm <1x2x8 {{[^>]*}} bases = {{\[}}[[#IN + 8]]], strides = [32, 16, 1]>
// CHECK-SAME:     ofm <1x2x8 {{[^>]*}} bases = {{\[}}[[#OUT]]], strides = [32, 16, 1]>
// CHECK-NEXT: average_pool {{.*}} ofm <1x2x8 {{[^>]*}} bases = {{\[}}[[#OUT + 24]]], strides = [32, -16, 1]>
func.func @movement(%x: !t) -> !t {
  %odd = ethosu.view %x at <8 + [2 by 16, 8 by 1]> : !t -> tensor<1x1x2x8xi8>
  %0 = ethosu.unary_elementwise abs %odd : (tensor<1x1x2x8xi8>) -> tensor<1x1x2x8xi8>
  %1 = ethosu.identity %odd : (tensor<1x1x2x8xi8>) -> tensor<1x1x2x8xi8>
  %2 = ethosu.assemble %0 at <0 + [2 by 16, 8 by 1]>, %1 at <24 + [2 by -16, 8 by 1]>
      : (tensor<1x1x2x8xi8>, tensor<1x1x2x8xi8>) -> !t
  return %2 : !t
}
