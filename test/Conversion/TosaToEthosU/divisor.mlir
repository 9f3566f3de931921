// A divisor is constant even if operators make it from a narrow constant.

// RUN: ethosu-opt %s --ethosu-attach-system --tosa-to-ethosu | FileCheck %s

// CHECK: %[[SEVEN:.+]] = ethosu.constant dense<7> : tensor<1x1xi32>
// CHECK: ethosu.divide truncate %arg0, %[[SEVEN]]
func.func @main(%x: tensor<1x8xi32>) -> tensor<1x8xi32> {
  %c = "tosa.const"() <{values = dense<7> : tensor<1x1xi8>}> : () -> tensor<1x1xi8>
  %w = tosa.cast %c : (tensor<1x1xi8>) -> tensor<1x1xi32>
  %y = tosa.intdiv %x, %w : (tensor<1x8xi32>, tensor<1x1xi32>) -> tensor<1x8xi32>
  return %y : tensor<1x8xi32>
}
