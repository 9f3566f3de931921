// RUN: ethosu-opt %s --tfl-to-ethosu | FileCheck %s

!x = !quant.uniform<i8:f32, 0.0625:3>
!w = !quant.uniform<i8:f32, 0.0078125>
!t = !quant.uniform<i16:f32, 0.000244140625>
!s = !quant.uniform<i16:f32, 0.001953125>

// Four filters keep three features each, and two of them make a unit.

// CHECK: ethosu.conv2d {{.*}} -> tensor<1x1x1x4xi16>
// CHECK: ethosu.load_state %[[STATE:.+]] :
// CHECK: ethosu.store_state %{{.+}} into %[[STATE]]
// CHECK: ethosu.binary_elementwise mul {{.*}} -> tensor<1x2x6xi32>
// CHECK: ethosu.reduce sum
// CHECK-NOT: tfl.svdf
func.func @main(%x: tensor<1x5x!x>) -> tensor<1x2x!x> {
  %features = tfl.pseudo_const dense<1> : tensor<4x5xi8> as !w
  %timing = tfl.pseudo_const dense<2> : tensor<4x3xi16> as !t
  %bias = tfl.no_value
  %state = tfl.placeholder {tfl.tensor = #tfl.tensor<is_variable = true>} : tensor<1x12x!s>
  %y = tfl.svdf %x, %features, %timing, %bias, %state {rank = 2 : i32}
      : (tensor<1x5x!x>, tensor<4x5x!w>, tensor<4x3x!t>, none, tensor<1x12x!s>)
        -> tensor<1x2x!x>
  return %y : tensor<1x2x!x>
}
