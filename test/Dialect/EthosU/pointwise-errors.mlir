// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

func.func @scaled_product(%x: tensor<4xi8>) {
  // expected-error @below {{can only add or subtract}}
  %0 = ethosu.scaled_add mul %x times <>, %x times <> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @scaled_add_of_32_bits(%x: tensor<4xi32>) {
  // expected-error @below {{operand #0 must be}}
  %0 = ethosu.scaled_add add %x times <>, %x times <>
      : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @scaled_add_of_mixed_signedness(%x: tensor<4xi8>) {
  // expected-error @below {{needs operands of one signedness}}
  %0 = ethosu.scaled_add add %x as <is_unsigned = true> times <>, %x times <>
      : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @gain_with_a_shift_of_64(%x: tensor<4xi8>) {
  // expected-error @below {{a shift is at most 63, not 64}}
  %0 = ethosu.scaled_add add %x times <shift = 64>, %x times <>
      : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @comparison_of_mixed_signedness(%x: tensor<4xi8>) {
  // expected-error @below {{needs operands of one signedness}}
  %0 = ethosu.compare eq %x, %x as <is_unsigned = true>
      : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @comparison_of_two_widths(%a: tensor<4xi8>, %b: tensor<4xi16>) {
  // expected-error @below {{all of {lhs, rhs} have same element type}}
  %0 = ethosu.compare eq %a, %b : (tensor<4xi8>, tensor<4xi16>) -> tensor<4xi8>
  return
}

// -----

func.func @comparison_with_a_wide_result(%x: tensor<4xi16>) {
  // expected-error @below {{result #0 must be}}
  %0 = ethosu.compare gt %x, %x : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi16>
  return
}

// -----

func.func @selection_of_two_widths(%c: tensor<4xi8>, %a: tensor<4xi8>, %b: tensor<4xi16>) {
  // expected-error @below {{all of {on_true, on_false, result} have same element type}}
  %0 = ethosu.select %c, %a, %b : (tensor<4xi8>, tensor<4xi8>, tensor<4xi16>) -> tensor<4xi8>
  return
}

// -----

func.func @condition_of_another_rank(%c: tensor<4xi8>, %x: tensor<1x4xi8>) {
  // expected-error @below {{needs operands of the rank of its result}}
  %0 = ethosu.select %c, %x, %x : (tensor<4xi8>, tensor<1x4xi8>, tensor<1x4xi8>) -> tensor<1x4xi8>
  return
}

// -----

func.func @logic_that_does_not_broadcast(%a: tensor<4xi8>, %b: tensor<2xi8>) {
  // expected-error @below {{cannot broadcast 2 to 4}}
  %0 = ethosu.logic and %a, %b : (tensor<4xi8>, tensor<2xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @result_larger_than_both_operands(%x: tensor<1xi8>) {
  // expected-error @below {{must have the result type 'tensor<1xi8>'}}
  %0 = ethosu.logic or %x, %x : (tensor<1xi8>, tensor<1xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @narrow_division(%x: tensor<4xi16>) {
  // expected-error @below {{operand #0 must be}}
  %0 = ethosu.divide floor %x, %x : (tensor<4xi16>, tensor<4xi16>) -> tensor<4xi32>
  return
}

// -----

func.func @narrow_wrapping(%x: tensor<4xi32>) {
  // expected-error @below {{result #0 must be}}
  %0 = ethosu.wrapping mul %x, %x : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi16>
  return
}

// -----

func.func @cast_to_another_shape(%x: tensor<1xi32>) {
  // expected-error @below {{must have the result type 'tensor<1xi8>'}}
  %0 = ethosu.cast %x : (tensor<1xi32>) -> tensor<4xi8>
  return
}

// -----

func.func @table_for_another_source(%x: tensor<4xi16>) {
  // expected-error @below {{needs a table of type 'tensor<513xi16>'}}
  %0 = ethosu.lookup %x {table = dense<0> : tensor<256xi16>} : (tensor<4xi16>) -> tensor<4xi32>
  return
}

// -----

func.func @lookup_of_the_same_width(%x: tensor<4xi8>) {
  // expected-error @below {{needs a result twice as wide as its source}}
  %0 = ethosu.lookup %x {table = dense<0> : tensor<256xi16>} : (tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @prelu_with_a_clamp(%x: tensor<4xi8>) {
  // expected-error @below {{takes no clamp, table or change of signedness}}
  %0 = ethosu.prelu %x, %x output <max = 6> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @prelu_with_a_multiplier_beyond_int32(%x: tensor<4xi8>) {
  // expected-error @below {{has the multiplier 2147483648, beyond int32}}
  %0 = ethosu.prelu %x, %x negative <2147483648, 40> : (tensor<4xi8>, tensor<4xi8>) -> tensor<4xi8>
  return
}

// -----

func.func @rescale_with_too_many_shifts(%x: tensor<3x2xi32>) {
  // expected-error @below {{has 3 values of 'shift' for 2 channels}}
  %0 = ethosu.rescale %x shift [1, 2, 3] : (tensor<3x2xi32>) -> tensor<3x2xi32>
  return
}

// -----

func.func @gather_from_a_matrix(%x: tensor<4x2xi8>, %indices: tensor<1x4xi32>) {
  // expected-error @below {{needs a source of rank 3, and indices of rank 2}}
  %0 = ethosu.gather %x at %indices : (tensor<4x2xi8>, tensor<1x4xi32>) -> tensor<4x2xi8>
  return
}

// -----

func.func @gather_in_uneven_batches(%x: tensor<3x4x2xi8>, %indices: tensor<2x4xi32>) {
  // expected-error @below {{cannot cut 3 into 2 batches}}
  %0 = ethosu.gather %x at %indices : (tensor<3x4x2xi8>, tensor<2x4xi32>) -> tensor<3x4x2xi8>
  return
}

// -----

func.func @gather_beyond_the_end(%x: tensor<1x2x3xi8>) {
  %indices = ethosu.constant dense<[[0, 2]]> : tensor<1x2xi32>
  // expected-error @below {{takes index 2 of 2}}
  %0 = ethosu.gather %x at %indices : (tensor<1x2x3xi8>, tensor<1x2xi32>) -> tensor<1x2x3xi8>
  return
}

// -----

func.func @gather_of_another_shape(%x: tensor<1x4x2xi8>, %indices: tensor<1x3xi32>) {
  // expected-error @below {{must have the result type 'tensor<1x3x2xi8>'}}
  %0 = ethosu.gather %x at %indices : (tensor<1x4x2xi8>, tensor<1x3xi32>) -> tensor<1x4x2xi8>
  return
}

// -----

func.func @refusal_in_words(%x: tensor<4xi32>) {
  // expected-error @below {{'ethosu.refusal' must be an #ethosu.refusal}}
  %0 = tosa.abs %x {ethosu.refusal = "invalid"} : (tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

func.func @no_overflow_without_a_scale(%x: tensor<4xi32>) {
  // expected-error @below {{'ethosu.no_overflow' must be a unit attribute on an op with a scale}}
  %0 = ethosu.cast %x {ethosu.no_overflow} : (tensor<4xi32>) -> tensor<4xi8>
  return
}

// -----

func.func @chained_composite(%x: tensor<4xi32>) {
  // expected-error @below {{'ethosu.chained' must be a unit attribute on a compute op}}
  %0 = ethosu.reduce sum %x {ethosu.chained} : (tensor<4xi32>) -> tensor<1xi32>
  return
}

// -----

func.func @rescale_with_a_bias_wider_than_its_input(%x: tensor<2xi32>) {
  // expected-error @below {{needs biases of 32 bits}}
  %0 = ethosu.rescale %x bias [8589934592] shift [20] : (tensor<2xi32>) -> tensor<2xi16>
  return
}
