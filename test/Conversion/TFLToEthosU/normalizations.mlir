// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

!x = !quant.uniform<i8:f32, 0.125:-3>
!unit = !quant.uniform<i8:f32, 0.0078125>
!logarithm = !quant.uniform<i8:f32, 0.0625:127>

// CHECK-LABEL: @l2_normalization(
// CHECK:         %[[SQUARES:.+]] = ethosu.binary_elementwise mul %[[X:.+]] as <zero_point = -3>, %[[X]]
// CHECK:         %[[SUM:.+]] = ethosu.reduce sum %[[SQUARES]] {{.*}} -> tensor<2x1xi32>
// CHECK:         ethosu.unary_elementwise clz %[[SUM]]
// CHECK:         -> tensor<2x8xi8>
// CHECK-NEXT:    quant.scast
func.func @l2_normalization(%x: tensor<2x8x!x>) -> tensor<2x8x!unit> {
  %y = tfl.l2_normalization %x : (tensor<2x8x!x>) -> tensor<2x8x!unit>
  return %y : tensor<2x8x!unit>
}

// CHECK-LABEL: @log_softmax(
// CHECK:         %[[MAX:.+]] = ethosu.reduce max %[[X:.+]] : {{.*}} -> tensor<2x1xi8>
// CHECK:         %[[EXP:.+]] = ethosu.binary_elementwise sub %[[X]], %[[MAX]] {{.*}} : tensor<256xi32>
// CHECK:         ethosu.reduce sum %[[EXP]]
// CHECK:         output <zero_point = 127{{.*}} -> tensor<2x8xi8>
// CHECK-NEXT:    quant.scast
func.func @log_softmax(%x: tensor<2x8x!x>) -> tensor<2x8x!logarithm> {
  %y = tfl.log_softmax %x : (tensor<2x8x!x>) -> tensor<2x8x!logarithm>
  return %y : tensor<2x8x!logarithm>
}
