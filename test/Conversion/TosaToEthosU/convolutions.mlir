// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s --implicit-check-not=cpu_reason

// TOSA pads top, bottom, left and right; ethosu pads top, left, bottom and right.
// CHECK-LABEL: @conv2d(
// CHECK:         ethosu.conv2d %arg0 as <zero_point = -3>, %{{[0-9]+}} as <zero_point = 2>
// CHECK-SAME:      stride [2, 1] dilation [1, 2] pad [0, 2, 1, 3] bias [7, -9]
// CHECK-SAME:      -> tensor<1x3x7x2xi32>
func.func @conv2d(%x: tensor<1x6x6x3xi8>) -> tensor<1x3x7x2xi32> {
  %w = "tosa.const"() <{values = dense<1> : tensor<2x3x3x3xi8>}> : () -> tensor<2x3x3x3xi8>
  %b = "tosa.const"() <{values = dense<[7, -9]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %xz = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wz = "tosa.const"() <{values = dense<2> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv2d %x, %w, %b, %xz, %wz {acc_type = i32, pad = array<i64: 0, 1, 2, 3>,
      stride = array<i64: 2, 1>, dilation = array<i64: 1, 2>}
      : (tensor<1x6x6x3xi8>, tensor<2x3x3x3xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x3x7x2xi32>
  return %y : tensor<1x3x7x2xi32>
}

// CHECK-LABEL: @depthwise_weights_are_a_view(
// CHECK:         %[[W:.+]] = ethosu.view %{{[0-9]+}} at <0 + [4 by 1, 9 by 4]> :
// CHECK-SAME:      -> tensor<4x3x3x1xi8>
// CHECK:         ethosu.depthwise_conv2d %arg0 as <zero_point = -3>, %[[W]] bias [1, 2, 3, 4]
func.func @depthwise_weights_are_a_view(%x: tensor<1x3x3x2xi8>) -> tensor<1x1x1x4xi32> {
  %w = "tosa.const"() <{values = dense<1> : tensor<3x3x2x2xi8>}> : () -> tensor<3x3x2x2xi8>
  %b = "tosa.const"() <{values = dense<[1, 2, 3, 4]> : tensor<4xi32>}> : () -> tensor<4xi32>
  %xz = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wz = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.depthwise_conv2d %x, %w, %b, %xz, %wz {acc_type = i32, pad = array<i64: 0, 0, 0, 0>,
      stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>}
      : (tensor<1x3x3x2xi8>, tensor<3x3x2x2xi8>, tensor<4xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x1x1x4xi32>
  return %y : tensor<1x1x1x4xi32>
}

// CHECK-LABEL: @conv3d_folds_planes_into_channels(
// CHECK:         %[[W:.+]] = ethosu.view %{{[0-9]+}} at <0 + [5 by 54, 9 by 3, 2 by 27, 3 by 1]>
// CHECK:         %[[X:.+]] = ethosu.view %arg0 at <0 + [32 by 3, 2 by 48, 3 by 1]>
// CHECK:         ethosu.conv2d %[[X]] as <zero_point = -3>, %[[W]] bias [9]
// CHECK-SAME:      (tensor<2x4x4x6xi8>, tensor<5x3x3x6xi8>) -> tensor<2x2x2x5xi32>
func.func @conv3d_folds_planes_into_channels(%x: tensor<1x3x4x4x3xi8>) -> tensor<1x2x2x2x5xi32> {
  %w = "tosa.const"() <{values = dense<1> : tensor<5x2x3x3x3xi8>}> : () -> tensor<5x2x3x3x3xi8>
  %b = "tosa.const"() <{values = dense<9> : tensor<5xi32>}> : () -> tensor<5xi32>
  %xz = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wz = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.conv3d %x, %w, %b, %xz, %wz {acc_type = i32, pad = array<i64: 0, 0, 0, 0, 0, 0>,
      stride = array<i64: 1, 1, 1>, dilation = array<i64: 1, 1, 1>}
      : (tensor<1x3x4x4x3xi8>, tensor<5x2x3x3x3xi8>, tensor<5xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x2x2x2x5xi32>
  return %y : tensor<1x2x2x2x5xi32>
}

// CHECK-LABEL: @transpose_conv2d(
// CHECK:         ethosu.transpose_conv2d %arg0 as <zero_point = -3>, %{{[0-9]+}}
// CHECK-SAME:      stride [2, 3] offset [-1, 1] bias [7, -9]
func.func @transpose_conv2d(%x: tensor<1x2x2x3xi8>) -> tensor<1x4x7x2xi32> {
  %w = "tosa.const"() <{values = dense<1> : tensor<2x3x3x3xi8>}> : () -> tensor<2x3x3x3xi8>
  %b = "tosa.const"() <{values = dense<[7, -9]> : tensor<2xi32>}> : () -> tensor<2xi32>
  %xz = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %wz = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.transpose_conv2d %x, %w, %b, %xz, %wz
      {acc_type = i32, out_pad = array<i64: -1, 0, 1, 0>, stride = array<i64: 2, 3>}
      : (tensor<1x2x2x3xi8>, tensor<2x3x3x3xi8>, tensor<2xi32>, tensor<1xi8>, tensor<1xi8>)
      -> tensor<1x4x7x2xi32>
  return %y : tensor<1x4x7x2xi32>
}

// CHECK-LABEL: @matmul(
// CHECK-NEXT:    ethosu.matmul %arg0 as <zero_point = -3>, %arg1 as <zero_point = 7>
// CHECK-SAME:      -> tensor<2x3x5xi32>
func.func @matmul(%a: tensor<2x3x4xi8>, %b: tensor<2x4x5xi8>) -> tensor<2x3x5xi32> {
  %az = "tosa.const"() <{values = dense<-3> : tensor<1xi8>}> : () -> tensor<1xi8>
  %bz = "tosa.const"() <{values = dense<7> : tensor<1xi8>}> : () -> tensor<1xi8>
  %y = tosa.matmul %a, %b, %az, %bz
      : (tensor<2x3x4xi8>, tensor<2x4x5xi8>, tensor<1xi8>, tensor<1xi8>) -> tensor<2x3x5xi32>
  return %y : tensor<2x3x5xi32>
}
