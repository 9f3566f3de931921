// RUN: ethosu-opt %s --ethosu-pipeline=ignore-ops=abs | FileCheck %s
// RUN: not ethosu-opt %s --ethosu-pipeline=ignore-ops=SOFTMX 2>&1 | FileCheck %s --check-prefix=SLIP

// CHECK: tosa.abs
// SLIP: cannot ignore 'SOFTMX'{{.*}}SOFTMAX
func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
