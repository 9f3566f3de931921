// RUN: ethosu-opt %s --tosa-to-ethosu --ethosu-attach-system --ethosu-simplify \
// RUN:   | FileCheck %s --implicit-check-not=' = ethosu.{{[bdipru]}}' --implicit-check-not=tosa.

// CHECK-LABEL: @rescale_clamp_and_table_join_the_convolution(
// CHECK: = ethosu.conv2d %arg0, %{{.+}} bias [9] multiplier [1500000000] shift [38] output <min = 0, max = 99, activation = table,
func.func @rescale_clamp_and_table_join_the_convolution(%x: tensor<1x2x2x4xi8>) -> tensor<1x2x2x8xi8> {
  %table = "tosa.const"() <{values = dense<"0x00070E151C232A31383F464D545B626970777E858C939AA1A8AFB6BDC4CBD2D9E0E7EEF5FC030A11181F262D343B424950575E656C737A81888F969DA4ABB2B9C0C7CED5DCE3EAF1F8FF060D141B222930373E454C535A61686F767D848B9299A0A7AEB5BCC3CAD1D8DFE6EDF4FB020910171E252C333A41484F565D646B727980878E959CA3AAB1B8BFC6CDD4DBE2E9F0F7FE050C131A21282F363D444B525960676E757C838A91989FA6ADB4BBC2C9D0D7DEE5ECF3FA01080F161D242B323940474E555C636A71787F868D949BA2A9B0B7BEC5CCD3DAE1E8EFF6FD040B121920272E353C434A51585F666D747B828990979EA5ACB3BAC1C8CFD6DDE4EBF2F9"> : tensor<256xi8>}> : () -> tensor<256xi8>
  %w = "tosa.const"() <{values = dense<2> : tensor<8x1x1x4xi8>}> : () -> tensor<8x1x1x4xi8>
  %bias = "tosa.const"() <{values = dense<9> : tensor<8xi32>}> : () -> tensor<8xi32>
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %w, %bias, %z8, %z8 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x4xi8>, tensor<8x1x1x4xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x8xi32>
  %0 = tosa.rescale %sums, %m, %s, %z32, %z8
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<1x2x2x8xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x8xi8>
  %1 = tosa.clamp %0 {min_val = 0 : i8, max_val = 99 : i8} : (tensor<1x2x2x8xi8>) -> tensor<1x2x2x8xi8>
  %2 = tosa.table %1, %table : (tensor<1x2x2x8xi8>, tensor<256xi8>) -> tensor<1x2x2x8xi8>
  return %2 : tensor<1x2x2x8xi8>
}

// CHECK-LABEL: @shared_sums_are_computed_once(
// CHECK: %[[SUMS:.+]] = ethosu.conv2d {{.*}} -> tensor<1x2x2x8xi32>
// CHECK-NEXT: = ethosu.identity %[[SUMS]] scale <1500000000, 38>
func.func @shared_sums_are_computed_once(%x: tensor<1x2x2x4xi8>) -> (tensor<1x2x2x8xi32>, tensor<1x2x2x8xi8>) {
  %w = "tosa.const"() <{values = dense<2> : tensor<8x1x1x4xi8>}> : () -> tensor<8x1x1x4xi8>
  %bias = "tosa.const"() <{values = dense<9> : tensor<8xi32>}> : () -> tensor<8xi32>
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1500000000> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %sums = tosa.conv2d %x, %w, %bias, %z8, %z8 {acc_type = i32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x4xi8>, tensor<8x1x1x4xi8>, tensor<8xi32>, tensor<1xi8>, tensor<1xi8>) -> tensor<1x2x2x8xi32>
  %0 = tosa.rescale %sums, %m, %s, %z32, %z8
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<1x2x2x8xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x2x2x8xi8>
  return %sums, %0 : tensor<1x2x2x8xi32>, tensor<1x2x2x8xi8>
}

// CHECK-LABEL: @int48_fuses_through_a_reshape(
// CHECK: = ethosu.conv2d {{.*}} multiplier [20001] shift [22] output <rounding = natural> {ethosu.no_overflow} : {{.*}} -> tensor<1x2x2x8xi16>
// CHECK-NEXT: = ethosu.view
func.func @int48_fuses_through_a_reshape(%x: tensor<1x2x2x4xi16>) -> tensor<32xi16> {
  %shape = tosa.const_shape {values = dense<32> : tensor<1xindex>} : () -> !tosa.shape<1>
  %z48 = "tosa.const"() <{values = dense<0> : tensor<1xi48>}> : () -> tensor<1xi48>
  %m = "tosa.const"() <{values = dense<20001> : tensor<1xi16>}> : () -> tensor<1xi16>
  %s = "tosa.const"() <{values = dense<22> : tensor<1xi8>}> : () -> tensor<1xi8>
  %w = "tosa.const"() <{values = dense<2> : tensor<8x1x1x4xi8>}> : () -> tensor<8x1x1x4xi8>
  %bias = "tosa.const"() <{values = dense<9> : tensor<8xi48>}> : () -> tensor<8xi48>
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z16 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %sums = tosa.conv2d %x, %w, %bias, %z16, %z8 {acc_type = i48, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>}
      : (tensor<1x2x2x4xi16>, tensor<8x1x1x4xi8>, tensor<8xi48>, tensor<1xi16>, tensor<1xi8>) -> tensor<1x2x2x8xi48>
  %0 = tosa.reshape %sums, %shape : (tensor<1x2x2x8xi48>, !tosa.shape<1>) -> tensor<32xi48>
  %1 = tosa.rescale %0, %m, %s, %z48, %z16
      {scale32 = false, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<32xi48>, tensor<1xi16>, tensor<1xi8>, tensor<1xi48>, tensor<1xi16>) -> tensor<32xi16>
  return %1 : tensor<32xi16>
}

// CHECK-LABEL: @sum_with_two_roundings_is_one_op(
// CHECK: = ethosu.binary_elementwise add %arg0 as <zero_point = 5>, %arg1 as <zero_point = 5> operands <factors
func.func @sum_with_two_roundings_is_one_op(%a: tensor<9xi8>, %b: tensor<9xi8>) -> tensor<9xi8> {
  %z8 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %one = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1699529983> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s10 = "tosa.const"() <{values = dense<10> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s11 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s33 = "tosa.const"() <{values = dense<33> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s50 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %a, %one, %s10, %z8, %z32
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<9xi32>
  %1 = tosa.rescale %0, %m, %s33, %z32, %z32
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<9xi32>
  %2 = tosa.rescale %b, %one, %s11, %z8, %z32
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<9xi32>
  %3 = tosa.add %1, %2 : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi32>
  %4 = tosa.rescale %3, %m, %s50, %z32, %z8
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<9xi8>
  return %4 : tensor<9xi8>
}

// CHECK-LABEL: @sum_with_one_rounding_is_one_op(
// CHECK: = ethosu.binary_elementwise sub %arg0 {{.*}}, %arg1 {{.*}} operands <factors {{.*}} output <zero_point = 5, rounding = natural>
func.func @sum_with_one_rounding_is_one_op(%a: tensor<9xi8>, %b: tensor<9xi8>) -> tensor<9xi8> {
  %z8 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %one = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1699529983> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s11 = "tosa.const"() <{values = dense<11> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s12 = "tosa.const"() <{values = dense<12> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s50 = "tosa.const"() <{values = dense<50> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %a, %one, %s11, %z8, %z32
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<9xi32>
  %1 = tosa.rescale %b, %m, %s12, %z8, %z32
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<9xi32>
  %2 = tosa.sub %0, %1 : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi32>
  %3 = tosa.rescale %2, %m, %s50, %z32, %z8
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<9xi8>
  return %3 : tensor<9xi8>
}

// The operand is rounded to a whole number, which no operand scaling does.
// CHECK-LABEL: @coarse_sum_takes_more_ops(
// CHECK: = ethosu.identity %arg1 as <zero_point = 5> scale <1699529983, 29> {{.*}} -> tensor<9xi16>
// CHECK: = ethosu.identity %arg0 as <zero_point = 5> {{.*}} -> tensor<9xi16>
// CHECK: = ethosu.binary_elementwise add {{.*}} scale <1699529983, 32> {{.*}} -> tensor<9xi8>
func.func @coarse_sum_takes_more_ops(%a: tensor<9xi8>, %b: tensor<9xi8>) -> tensor<9xi8> {
  %z8 = "tosa.const"() <{values = dense<5> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %one = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1699529983> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s29 = "tosa.const"() <{values = dense<29> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s30 = "tosa.const"() <{values = dense<30> : tensor<1xi8>}> : () -> tensor<1xi8>
  %s32 = "tosa.const"() <{values = dense<32> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.rescale %a, %one, %s30, %z8, %z32
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<9xi32>
  %1 = tosa.rescale %b, %m, %s29, %z8, %z32
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi8>, tensor<1xi32>, tensor<1xi8>, tensor<1xi8>, tensor<1xi32>) -> tensor<9xi32>
  %2 = tosa.add %0, %1 : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi32>
  %3 = tosa.rescale %2, %m, %s32, %z32, %z8
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<9xi8>
  return %3 : tensor<9xi8>
}

// CHECK-LABEL: @widened_product_stays_narrow(
// CHECK: = ethosu.binary_elementwise mul %arg0, %arg1 scale <1699529983, 38> {ethosu.no_overflow} : (tensor<9xi16>, tensor<9xi16>) -> tensor<9xi8>
func.func @widened_product_stays_narrow(%a: tensor<9xi16>, %b: tensor<9xi16>) -> tensor<9xi8> {
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1699529983> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<38> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.cast %a : (tensor<9xi16>) -> tensor<9xi32>
  %1 = tosa.cast %b : (tensor<9xi16>) -> tensor<9xi32>
  %2 = tosa.mul %0, %1, %z8 : (tensor<9xi32>, tensor<9xi32>, tensor<1xi8>) -> tensor<9xi32>
  %3 = tosa.rescale %2, %m, %s, %z32, %z8
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<9xi8>
  return %3 : tensor<9xi8>
}

// CHECK-LABEL: @mean_is_one_reduction(
// CHECK: = ethosu.reduce sum %arg0 scale <1699529983, 35> {ethosu.no_overflow} : (tensor<4x5x8xi8>) -> tensor<1x1x8xi8>
func.func @mean_is_one_reduction(%x: tensor<4x5x8xi8>) -> tensor<1x1x8xi8> {
  %z8 = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1699529983> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<35> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.cast %x : (tensor<4x5x8xi8>) -> tensor<4x5x8xi32>
  %1 = tosa.reduce_sum %0 {axis = 0 : i32} : (tensor<4x5x8xi32>) -> tensor<1x5x8xi32>
  %2 = tosa.reduce_sum %1 {axis = 1 : i32} : (tensor<1x5x8xi32>) -> tensor<1x1x8xi32>
  %3 = tosa.rescale %2, %m, %s, %z32, %z8
      {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<1x1x8xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<1x1x8xi8>
  return %3 : tensor<1x1x8xi8>
}

// CHECK-LABEL: @function_of_one_byte_is_one_table(
// CHECK: = ethosu.identity %arg0 output <activation = table, {{.*}} -> tensor<9xi32>
func.func @function_of_one_byte_is_one_table(%x: tensor<9xi8>) -> tensor<9xi32> {
  %amount = "tosa.const"() <{values = dense<27> : tensor<1xi32>}> : () -> tensor<1xi32>
  %0 = tosa.cast %x : (tensor<9xi8>) -> tensor<9xi32>
  %1 = tosa.logical_left_shift %0, %amount : (tensor<9xi32>, tensor<1xi32>) -> tensor<9xi32>
  %2 = tosa.maximum %0, %1 : (tensor<9xi32>, tensor<9xi32>) -> tensor<9xi32>
  return %2 : tensor<9xi32>
}

// CHECK-LABEL: @rounded_interpolation_is_one_lookup(
// CHECK: = ethosu.identity %arg0 output <{{.*}}tensor<513xi16>> : (tensor<9xi16>) -> tensor<9xi16>
func.func @rounded_interpolation_is_one_lookup(%x: tensor<9xi16>) -> tensor<9xi16> {
  %table = "tosa.const"() <{values = dense<7> : tensor<513xi16>}> : () -> tensor<513xi16>
  %z16 = "tosa.const"() <{values = dense<0> : tensor<1xi16>}> : () -> tensor<1xi16>
  %z32 = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %m = "tosa.const"() <{values = dense<1073741824> : tensor<1xi32>}> : () -> tensor<1xi32>
  %s = "tosa.const"() <{values = dense<37> : tensor<1xi8>}> : () -> tensor<1xi8>
  %0 = tosa.table %x, %table : (tensor<9xi16>, tensor<513xi16>) -> tensor<9xi32>
  %1 = tosa.rescale %0, %m, %s, %z32, %z16
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (tensor<9xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi16>) -> tensor<9xi16>
  return %1 : tensor<9xi16>
}
