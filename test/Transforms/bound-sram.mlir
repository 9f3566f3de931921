// RUN: ethosu-opt %s --split-input-file --ethosu-attach-system --ethosu-bound-sram | FileCheck %s

// Layer by layer, the first pool holds 2048 + 1984 bytes. A cascade holds the
// input, four rows of the inner tensor and the output: 2048 + 4 * 64 + 16 * 4.
// CHECK: ethosu.performance_bound = 4032 : i64, ethosu.size_bound = 2368 : i64
func.func @chain(%x: tensor<1x32x16x4xi8>) -> tensor<1x16x1x4xi8> {
  %0 = tosa.max_pool2d %x {kernel = array<i64: 2, 1>, stride = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>}
      : (tensor<1x32x16x4xi8>) -> tensor<1x31x16x4xi8>
  %1 = tosa.max_pool2d %0 {kernel = array<i64: 2, 16>, stride = array<i64: 2, 1>, pad = array<i64: 0, 1, 0, 0>}
      : (tensor<1x31x16x4xi8>) -> tensor<1x16x1x4xi8>
  return %1 : tensor<1x16x1x4xi8>
}

// -----

// An elementwise operator works in place, and a reshape is free.
// CHECK: ethosu.performance_bound = 1024 : i64, ethosu.size_bound = 1024 : i64
func.func @in_place(%x: tensor<32x32xi8>) -> tensor<1024xi8> {
  %shape = tosa.const_shape {values = dense<1024> : tensor<1xindex>} : () -> !tosa.shape<1>
  %0 = tosa.bitwise_not %x : (tensor<32x32xi8>) -> tensor<32x32xi8>
  %1 = tosa.reshape %0, %shape : (tensor<32x32xi8>, !tosa.shape<1>) -> tensor<1024xi8>
  return %1 : tensor<1024xi8>
}

// -----

// Bounds that a module has were taken from its source, and stay.
// CHECK: ethosu.performance_bound = 7 : i64
module attributes {ethosu.performance_bound = 7 : i64} {
  func.func @lowered(%x: tensor<32xi8>) -> tensor<32xi8> {
    return %x : tensor<32xi8>
  }
}
