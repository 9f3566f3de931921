// RUN: ethosu-opt %s --tfl-to-ethosu --mlir-print-elementsattrs-with-hex-if-larger=-1 \
// RUN:   | FileCheck %s --implicit-check-not=ethosu.

// A table on !x starts with the results for -1, -0.5, 0, 0.5 and 1, in sixteenths for !y.
!x = !quant.uniform<i8:f32, 0.5:-126>
!y = !quant.uniform<i8:f32, 0.0625>

// CHECK-LABEL: @elu(
// CHECK:         ethosu.identity {{.*}} table = dense<[-10, -6, 0, 8, 16,
func.func @elu(%x: tensor<4x!x>) -> tensor<4x!y> {
  %y = tfl.elu %x : (tensor<4x!x>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// CHECK-LABEL: @exp(
// CHECK:         ethosu.identity {{.*}} table = dense<[6, 10, 16, 26, 43,
func.func @exp(%x: tensor<4x!x>) -> tensor<4x!y> {
  %y = tfl.exp %x : (tensor<4x!x>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// CHECK-LABEL: @gelu(
// CHECK:         ethosu.identity {{.*}} table = dense<[-3, -2, 0, 6, 13,
func.func @gelu(%x: tensor<4x!x>) -> tensor<4x!y> {
  %y = tfl.gelu %x : (tensor<4x!x>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// CHECK-LABEL: @hard_swish(
// CHECK:         ethosu.identity {{.*}} table = dense<[-5, -3, 0, 5, 11,
// CHECK-SAME:      : tensor<256xi8>
func.func @hard_swish(%x: tensor<4x!x>) -> tensor<4x!y> {
  %y = tfl.hard_swish %x : (tensor<4x!x>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// CHECK-LABEL: @leaky_relu(
// CHECK:         ethosu.identity {{.*}} table = dense<[-4, -2, 0, 8, 16,
func.func @leaky_relu(%x: tensor<4x!x>) -> tensor<4x!y> {
  %y = tfl.leaky_relu %x {alpha = 0.25} : (tensor<4x!x>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

!probability = !quant.uniform<i8:f32, 0.00390625:-128>

// CHECK-LABEL: @logistic(
// CHECK:         ethosu.identity {{.*}} table = dense<[-59, -31, 0, 31, 59,
func.func @logistic(%x: tensor<4x!x>) -> tensor<4x!probability> {
  %y = tfl.logistic %x : (tensor<4x!x>) -> tensor<4x!probability>
  return %y : tensor<4x!probability>
}

!unit = !quant.uniform<i8:f32, 0.0078125>

// CHECK-LABEL: @tanh(
// CHECK:         ethosu.identity {{.*}} table = dense<[-97, -59, 0, 59, 97,
func.func @tanh(%x: tensor<4x!x>) -> tensor<4x!unit> {
  %y = tfl.tanh %x : (tensor<4x!x>) -> tensor<4x!unit>
  return %y : tensor<4x!unit>
}

// A table on this starts with the results for 0, 0.5, 1, 1.5 and 2.
!positive = !quant.uniform<i8:f32, 0.5:-128>

// CHECK-LABEL: @log(
// CHECK:         ethosu.identity {{.*}} table = dense<[-128, -11, 0, 6, 11,
func.func @log(%x: tensor<4x!positive>) -> tensor<4x!y> {
  %y = tfl.log %x : (tensor<4x!positive>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// The kernel truncates.
// CHECK-LABEL: @sqrt(
// CHECK:         ethosu.identity {{.*}} table = dense<[0, 11, 16, 19, 22,
func.func @sqrt(%x: tensor<4x!positive>) -> tensor<4x!y> {
  %y = tfl.sqrt %x : (tensor<4x!positive>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// CHECK-LABEL: @rsqrt(
// CHECK:         ethosu.identity {{.*}} table = dense<[127, 23, 16, 13, 11,
func.func @rsqrt(%x: tensor<4x!positive>) -> tensor<4x!y> {
  %y = tfl.rsqrt %x : (tensor<4x!positive>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

// CHECK-LABEL: @div_by_a_scalar(
// CHECK:         ethosu.identity {{.*}} table = dense<[-4, -2, 0, 2, 4,
func.func @div_by_a_scalar(%x: tensor<4x!x>) -> tensor<4x!y> {
  %four = tfl.pseudo_const dense<64> : tensor<i8> as !y
  %y = tfl.div %x, %four : (tensor<4x!x>, tensor<!y>) -> tensor<4x!y>
  return %y : tensor<4x!y>
}

!wide = !quant.uniform<i16:f32, 0.000030517578125>
!wide_result = !quant.uniform<i16:f32, 0.0001>

// CHECK-LABEL: @wide_exp_runs_from_minus_1_to_1(
// CHECK:         ethosu.identity {{.*}} table = dense<[3679, {{.*}}, 10000, {{.*}}, 2718{{[23]}}]> : tensor<513xi16>
func.func @wide_exp_runs_from_minus_1_to_1(%x: tensor<4x!wide>) -> tensor<4x!wide_result> {
  %y = tfl.exp %x : (tensor<4x!wide>) -> tensor<4x!wide_result>
  return %y : tensor<4x!wide_result>
}
