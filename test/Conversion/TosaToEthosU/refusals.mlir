// RUN: ethosu-opt %s --ethosu-attach-system --tosa-to-ethosu=remarks=false | FileCheck %s

// CHECK-LABEL: @unsupported_is_the_default(
// CHECK-NEXT:    tosa.intdiv {{.*}} {ethosu.cpu_reason = "the NPU cannot divide, {{[^"]*}}"} :
func.func @unsupported_is_the_default(%a: tensor<4xi32>, %b: tensor<4xi32>) -> tensor<4xi32> {
  %y = tosa.intdiv %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}

// CHECK-LABEL: @invalid(
// CHECK:         tosa.gather {{.*}} ethosu.refusal = #ethosu.refusal<invalid>
func.func @invalid(%x: tensor<1x4x2xi8>) -> tensor<1x1x2xi8> {
  %four = "tosa.const"() <{values = dense<4> : tensor<1x1xi32>}> : () -> tensor<1x1xi32>
  %y = tosa.gather %x, %four : (tensor<1x4x2xi8>, tensor<1x1xi32>) -> tensor<1x1x2xi8>
  return %y : tensor<1x1x2xi8>
}

// The NPU cannot divide by a tensor, but it can look up 256 quotients.
// CHECK-LABEL: @function_of_one_byte_is_not_refused(
// CHECK-NOT:     tosa.intdiv
// CHECK:         ethosu.identity {{.*}} : tensor<256xi32>
// CHECK-NOT:     tosa.intdiv
func.func @function_of_one_byte_is_not_refused(%x: tensor<4xi8>) -> tensor<4xi32> {
  %big = "tosa.const"() <{values = dense<100000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.cast %x : (tensor<4xi8>) -> tensor<4xi32>
  %y = tosa.intdiv %big, %0 : (tensor<1xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %y : tensor<4xi32>
}
