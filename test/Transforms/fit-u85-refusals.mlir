// RUN: ethosu-opt %s --split-input-file --ethosu-attach-system=accelerator-config=ethos-u85-256 \
// RUN:   --ethosu-fit --verify-diagnostics

// These ops are valid, but a U85 cannot run them.

func.func @bias_beyond_32_bits(%x: tensor<1x2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @below {{'ethosu.conv2d' op cannot run on the NPU: its bias 2147483648 needs more than 32 bits}}
  %0 = ethosu.conv2d %x, %w bias [2147483648] : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @wide_sums_that_would_wrap(%x: tensor<4xi64>) {
  // expected-error @below {{its scaled sums may exceed 32 bits, where the NPU wraps}}
  %0 = ethosu.rescale %x multiplier [32767] shift [2] output <rounding = natural> : (tensor<4xi64>) -> tensor<4xi16>
  return
}

// -----

func.func @wide_sums_with_a_long_multiplier(%x: tensor<4xi64>) {
  // expected-error @below {{the NPU scales 48-bit sums only by 15-bit multipliers}}
  %0 = ethosu.rescale %x multiplier [1073741825] shift [60] output <rounding = natural> {ethosu.no_overflow}
      : (tensor<4xi64>) -> tensor<4xi16>
  return
}

// -----

func.func @stored_sums_of_a_tall_kernel(%x: tensor<1x200x1x1xi16>) {
  %w = ethosu.constant dense<1> : tensor<1x200x1x1xi8>
  // expected-error @below {{it is too large for the NPU to store its 64-bit sums}}
  %0 = ethosu.conv2d %x, %w output <rounding = natural> : (tensor<1x200x1x1xi16>, tensor<1x200x1x1xi8>) -> tensor<1x1x1x1xi64>
  return
}

// -----

func.func @scaled_product_of_int32(%x: tensor<4xi32>) {
  // expected-error @below {{with 32 bits the NPU can only shift}}
  %0 = ethosu.binary_elementwise mul %x, %x scale <3, 4> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @sum_of_33_bits_rounded_twice(%x: tensor<4xi32>) {
  // expected-error @below {{it rounds a sum of 33 bits twice}}
  %0 = ethosu.binary_elementwise add %x, %x scale <1, 32> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @steep_slope(%x: tensor<4xi8>) {
  // expected-error @below {{its slope is too steep}}
  %0 = ethosu.unary_elementwise leaky_relu %x scale <16384, 0> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @scatter_of_65536_indices(%x: tensor<1x1x65536x1xi8>, %at: tensor<1x1x1x65536xi32>) {
  // expected-error @below {{it has more than 65535 indices, rows or columns}}
  %0 = ethosu.row_scatter %x into %x at %at
      : (tensor<1x1x65536x1xi8>, tensor<1x1x1x65536xi32>, tensor<1x1x65536x1xi8>) -> tensor<1x1x65536x1xi8>
  return
}
