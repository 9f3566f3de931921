// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @max_pool2d(
// CHECK-NEXT:    ethosu.pooling max %arg0 kernel [3, 2] stride [2, 1] pad [0, 0, 1, 0]
func.func @max_pool2d(%x: tensor<1x4x4x2xi8>) -> tensor<1x2x3x2xi8> {
  %y = tosa.max_pool2d %x
      {kernel = array<i64: 3, 2>, stride = array<i64: 2, 1>, pad = array<i64: 0, 1, 0, 0>}
      : (tensor<1x4x4x2xi8>) -> tensor<1x2x3x2xi8>
  return %y : tensor<1x2x3x2xi8>
}

// CHECK-LABEL: @avg_pool2d(
// CHECK-NEXT:    ethosu.pooling average %arg0 as <zero_point = -3> kernel [3, 3] output <zero_point = 7,
func.func @avg_pool2d(%x: tensor<1x4x4x2xi8>) -> tensor<1x2x2x2xi8> {
  %in = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %out = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.avg_pool2d %x, %in, %out {acc_type = i32, kernel = array<i64: 3, 3>,
      stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x4x4x2xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x2xi8>
  return %y : tensor<1x2x2x2xi8>
}
