// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u85-256 --ethosu-fit | FileCheck %s

!row = tensor<1x1x1x8xi32>

// CHECK-LABEL: @matmul_multiplies_rows(
// CHECK:         ethosu.row_product {{.*}} : (tensor<1x2x9x20xi8>, tensor<1x2x7x20xi8>) -> tensor<1x2x9x7xi32>
// CHECK-NOT:     ethosu.matmul
func.func @matmul_multiplies_rows(%a: tensor<2x9x20xi8>, %b: tensor<2x20x7xi8>) -> tensor<2x9x7xi32> {
  %y = ethosu.matmul %a, %b : (tensor<2x9x20xi8>, tensor<2x20x7xi8>) -> tensor<2x9x7xi32>
  return %y : tensor<2x9x7xi32>
}

// CHECK-LABEL: @gather_at_run_time(
// CHECK:         ethosu.row_gather {{.*}} : (tensor<1x2x6x4xi8>, tensor<1x2x1x3xi32>) -> tensor<1x2x3x4xi8>
// CHECK-NOT:     ethosu.gather
func.func @gather_at_run_time(%x: tensor<2x6x4xi8>, %at: tensor<2x3xi32>) -> tensor<2x3x4xi8> {
  %y = ethosu.gather %x at %at : (tensor<2x6x4xi8>, tensor<2x3xi32>) -> tensor<2x3x4xi8>
  return %y : tensor<2x3x4xi8>
}

// CHECK-LABEL: @one_copy_takes_65535_indices(
// CHECK:         ethosu.row_gather {{.*}} -> tensor<1x1x65535x1xi8>
// CHECK:         ethosu.row_gather {{.*}} -> tensor<1x1x2x1xi8>
func.func @one_copy_takes_65535_indices(%x: tensor<1x6x1xi8>, %at: tensor<1x65537xi32>) -> tensor<1x65537x1xi8> {
  %y = ethosu.gather %x at %at : (tensor<1x6x1xi8>, tensor<1x65537xi32>) -> tensor<1x65537x1xi8>
  return %y : tensor<1x65537x1xi8>
}

// CHECK-LABEL: @minimum_of_int32(
// CHECK:         ethosu.row_extreme min {{.*}} : (tensor<1x4x50x16xi32>) -> tensor<1x4x1x16xi32>
// CHECK-NOT:     ethosu.reduce
func.func @minimum_of_int32(%x: tensor<4x50x16xi32>) -> tensor<4x1x16xi32> {
  %y = ethosu.reduce min %x : (tensor<4x50x16xi32>) -> tensor<4x1x16xi32>
  return %y : tensor<4x1x16xi32>
}

// CHECK-LABEL: @division_and_logic_stay(
// CHECK-NEXT:    %[[Q:.+]] = ethosu.divide truncate %arg0, %arg1 :
// CHECK-NEXT:    %[[Y:.+]] = ethosu.logic xor %[[Q]], %arg1 :
// CHECK-NEXT:    return %[[Y]]
func.func @division_and_logic_stay(%a: !row, %b: !row) -> !row {
  %0 = ethosu.divide truncate %a, %b : (!row, !row) -> !row
  %1 = ethosu.logic xor %0, %b : (!row, !row) -> !row
  return %1 : !row
}

// CHECK-LABEL: @floor_division_truncates(
// CHECK-NOT:     ethosu.divide floor
// CHECK:         ethosu.divide truncate
// CHECK-NOT:     ethosu.divide floor
func.func @floor_division_truncates(%a: !row, %b: !row) -> !row {
  %y = ethosu.divide floor %a, %b : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @sum_is_kept_from_wrapping(
// CHECK:         %[[RAISED:.+]] = ethosu.binary_elementwise max %arg1,
// CHECK:         %[[CLAMPED:.+]] = ethosu.binary_elementwise min %[[RAISED]],
// CHECK:         ethosu.binary_elementwise add %arg0, %[[CLAMPED]] {{.*}}{ethosu.no_overflow}
func.func @sum_is_kept_from_wrapping(%a: !row, %b: !row) -> !row {
  %y = ethosu.binary_elementwise add %a, %b : (!row, !row) -> !row
  return %y : !row
}

// CHECK-LABEL: @promised_sum_stays(
// CHECK-NEXT:    %[[Y:.+]] = ethosu.binary_elementwise add %arg0, %arg1 {ethosu.no_overflow}
// CHECK-NEXT:    return %[[Y]]
func.func @promised_sum_stays(%a: !row, %b: !row) -> !row {
  %y = ethosu.binary_elementwise add %a, %b {ethosu.no_overflow}
      : (!row, !row) -> !row
  return %y : !row
}
