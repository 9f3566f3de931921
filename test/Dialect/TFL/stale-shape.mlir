// A file cannot hold the mark, so import finds it again.

// RUN: ethosu-translate --export-tflite %s | ethosu-translate --import-tflite | FileCheck %s

// CHECK:      tfl.abs %{{.+}} {tfl.stale_shape} :
// CHECK-NEXT: tfl.neg %{{[0-9]+}} :
func.func @main(%x: tensor<4xf32>) -> tensor<5xf32> {
  %0 = tfl.abs %x {tfl.stale_shape} : (tensor<4xf32>) -> tensor<5xf32>
  %1 = tfl.neg %0 : (tensor<5xf32>) -> tensor<5xf32>
  return %1 : tensor<5xf32>
}
