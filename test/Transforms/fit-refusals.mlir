// RUN: ethosu-opt %s --split-input-file --ethosu-attach-system --ethosu-fit --verify-diagnostics

// These ops are valid, but a U55 cannot run them.

func.func @bias_beyond_40_bits(%x: tensor<1x2x2x4xi8>) {
  %w = ethosu.constant dense<1> : tensor<2x1x1x4xi8>
  // expected-error @below {{'ethosu.conv2d' op cannot run on the NPU: its bias 549755813888 needs more than 40 bits}}
  %0 = ethosu.conv2d %x, %w bias [549755813888] : (tensor<1x2x2x4xi8>, tensor<2x1x1x4xi8>) -> tensor<1x2x2x2xi8>
  return
}

// -----

func.func @wide_weight_and_input(%x: tensor<1x2x2x1xi16>) {
  %w = ethosu.constant dense<256> : tensor<1x1x1x1xi16>
  // expected-error @below {{it applies a weight of 256 steps to a 16-bit input; keep them within 255}}
  %0 = ethosu.conv2d %x, %w : (tensor<1x2x2x1xi16>, tensor<1x1x1x1xi16>) -> tensor<1x2x2x1xi16>
  return
}

// -----

func.func @multiplier_with_32_bits(%x: tensor<4xi32>, %y: tensor<4xi32>) {
  // expected-error @below {{with 32 bits the NPU can only shift}}
  %0 = ethosu.binary_elementwise mul %x, %y scale <3, 1> : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @narrow_shift(%x: tensor<4xi8>, %y: tensor<4xi8>) {
  // expected-error @below {{it shifts narrow operands; make them int32}}
  %0 = ethosu.binary_elementwise shr %x, %y : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @narrowing_left_shift(%x: tensor<4xi32>, %y: tensor<4xi32>) {
  // expected-error @below {{it shifts left into a narrow result}}
  %0 = ethosu.binary_elementwise shl %x, %y : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi8>
  return
}

// -----

func.func @elementwise_16_bit_zero_point(%x: tensor<4xi16>) {
  // expected-error @below {{a 16-bit operand of it has a zero point}}
  %0 = ethosu.unary_elementwise abs %x as <zero_point = 1> : (tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @narrow_clz(%x: tensor<4xi8>) {
  // expected-error @below {{its 'clz' has 8-bit elements; make them int32}}
  %0 = ethosu.unary_elementwise clz %x : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @truncation(%x: tensor<4xi8>) {
  // expected-error @below {{it truncates, which is unproven on the NPU}}
  %0 = ethosu.identity %x output <rounding = truncate> : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @steep_table(%x: tensor<4xi16>) {
  // expected-error @below {{its table has a step beyond 16 bits}}
  %0 = ethosu.identity %x output <activation = table, table = dense<"0x0080FF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7FFF7F"> : tensor<513xi16>> : (tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @wide_zero_point(%x: tensor<2x2xi16>) {
  // expected-error @below {{a 16-bit operand of it has a zero point}}
  %0 = ethosu.matmul %x as <zero_point = 1>, %x : (tensor<2x2xi16>, tensor<2x2xi16>) -> tensor<2x2xi32>
  return
}

// -----

func.func @sums_beyond_40_bits(%x: tensor<1x1x1x140000xi16>) {
  %w = ethosu.constant dense<127> : tensor<1x1x1x140000xi8>
  // expected-error @below {{its sums can reach 582615040000, which overflows 40 bits}}
  %0 = ethosu.conv2d %x, %w output <rounding = natural>
      : (tensor<1x1x1x140000xi16>, tensor<1x1x1x140000xi8>) -> tensor<1x1x1x1xi16>
  return
}

// -----

func.func @stored_sums_of_64_bits(%x: tensor<2x2xi16>) {
  // expected-error @below {{the NPU cannot store its 64-bit sums}}
  %0 = ethosu.matmul %x, %x output <rounding = natural>
      : (tensor<2x2xi16>, tensor<2x2xi16>) -> tensor<2x2xi64>
  return
}

// -----

func.func @rescale_of_64_bits(%x: tensor<4xi64>) {
  // expected-error @below {{the NPU cannot rescale these 48-bit sums}}
  %0 = ethosu.rescale %x multiplier [3] shift [20] output <rounding = natural>
      : (tensor<4xi64>) -> tensor<4xi16>
  return
}

// -----

func.func @unsigned_wide_matmul(%x: tensor<2x2xi16>) {
  // expected-error @below {{it multiplies unsigned 16-bit numbers}}
  %0 = ethosu.matmul %x as <is_unsigned = true>, %x as <is_unsigned = true>
      : (tensor<2x2xi16>, tensor<2x2xi16>) -> tensor<2x2xi32>
  return
}

// -----

func.func @unsigned_wide_prelu(%x: tensor<4xi16>, %slopes: tensor<4xi8>) {
  // expected-error @below {{it multiplies unsigned 16-bit numbers}}
  %0 = ethosu.prelu %x as <is_unsigned = true>, %slopes as <is_unsigned = true>
      output <is_unsigned = true> : (tensor<4xi16>, tensor<4xi8>) -> tensor<4xi16>
  return
}

// -----

func.func @wide_logic(%a: tensor<4xi16>, %b: tensor<4xi16>) {
  // expected-error @below {{the NPU can only look it up}}
  %0 = ethosu.logic and %a, %b : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @divisor_at_run_time(%a: tensor<4xi32>, %b: tensor<4xi32>) {
  // expected-error @below {{the NPU cannot divide, and its divisor is not one positive constant}}
  %0 = ethosu.divide floor %a, %b : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @negative_divisor(%x: tensor<4xi32>) {
  %divisor = ethosu.constant dense<-3> : tensor<1xi32>
  // expected-error @below {{its divisor is not one positive constant}}
  %0 = ethosu.divide truncate %x, %divisor : (tensor<4xi32>, tensor<1xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @indices_at_run_time(%x: tensor<1x4x2xi8>, %indices: tensor<1x4xi32>) {
  // expected-error @below {{its indices are computed at run time}}
  %0 = ethosu.gather %x at %indices : (tensor<1x4x2xi8>, tensor<1x4xi32>) -> tensor<1x4x2xi8>
  return
}

// -----

func.func @truncating_gain(%x: tensor<2xi16>) {
  // expected-error @below {{it truncates}}
  %0 = ethosu.scaled_add add %x times <multiplier = 3, shift = 2, rounding = truncate>, %x times <> : (tensor<2xi16>, tensor<2xi16>) -> tensor<2xi16>
  return
}
