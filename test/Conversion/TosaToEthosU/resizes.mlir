// RUN: ethosu-opt %s --tosa-to-ethosu | FileCheck %s

// CHECK-LABEL: @bilinear_keeps_its_sums(
// CHECK-NEXT:    ethosu.resize %arg0 rows [0, 1, 2] columns [0, 1, 2, 3, 4] units [2, 4]
// CHECK-SAME:      -> tensor<1x3x5x3xi32>
func.func @bilinear_keeps_its_sums(%x: tensor<1x2x2x3xi8>) -> tensor<1x3x5x3xi32> {
  %scale = tosa.const_shape {values = dense<[2, 1, 4, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %zero, %zero {mode = BILINEAR}
      : (tensor<1x2x2x3xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x5x3xi32>
  return %y : tensor<1x3x5x3xi32>
}

// CHECK-LABEL: @nearest_neighbor_rounds_a_tie_up(
// CHECK-NEXT:    ethosu.resize %arg0 rows [0, 1, 1] columns [0, 0, 1, 1, 1]
// CHECK-NOT:     units
func.func @nearest_neighbor_rounds_a_tie_up(%x: tensor<1x2x2x3xi8>) -> tensor<1x3x5x3xi8> {
  %scale = tosa.const_shape {values = dense<[2, 1, 4, 1]> : tensor<4xindex>} : () -> !tosa.shape<4>
  %zero = tosa.const_shape {values = dense<[0, 0]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %y = tosa.resize %x, %scale, %zero, %zero {mode = NEAREST_NEIGHBOR}
      : (tensor<1x2x2x3xi8>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x3x5x3xi8>
  return %y : tensor<1x3x5x3xi8>
}
