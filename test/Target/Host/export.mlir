// RUN: ethosu-opt %s --split-input-file --ethosu-pipeline 2>%t.remarks \
// RUN:   | ethosu-translate --split-input-file --export-host -o %t
// Stock mlir-opt would refuse any op, type or attribute of ours.
// RUN: mlir-opt --split-input-file %t | FileCheck %s --implicit-check-not=unrealized_conversion_cast
// RUN: not ethosu-translate --split-input-file --export-host %s 2>&1 | FileCheck %s --check-prefix=EARLY
// RUN: ethosu-opt %s --split-input-file --ethosu-pipeline=separate-io-regions 2>%t.remarks \
// RUN:   | not ethosu-translate --split-input-file --export-host 2>&1 | FileCheck %s --check-prefix=APART

// APART: error: an external function keeps its tensors in the arena
// EARLY: error: {{.*}}npu.regions

// CHECK:       module attributes {npu.arena = {{[0-9]+}} : i64, npu.constants = {{.*}}, npu.fast = 0 : i64}
// CHECK-LABEL: func.func @host_between(
// CHECK-SAME:    %[[X:.+]]: tensor<8xi8>)
// CHECK-NEXT:    %[[A:.+]] = call @ethosu.host_between_npu0(%[[X]])
// CHECK-NEXT:    %[[B:.+]] = tosa.cast %[[A]] {ethosu.cpu_reason =
// CHECK-NEXT:    %[[C:.+]] = tosa.cast %[[B]]
// CHECK-NEXT:    %[[D:.+]] = call @ethosu.host_between_npu1(%[[C]])
// CHECK-NEXT:    return %[[D]]
// CHECK:       func.func private @ethosu.host_between_npu0(tensor<8xi8>) -> tensor<8xi8>
// CHECK-SAME:    npu.inputs = array<i64: {{[0-9]+}}>, npu.outputs = array<i64: {{[0-9]+}}>
// CHECK-SAME:    npu.payload = dense<"0x434F5031
// CHECK:       func.func private @ethosu.host_between_npu1
func.func @host_between(%x: tensor<8xi8>) -> tensor<8xi8> {
  %a = tosa.clamp %x {min_val = 0 : i8, max_val = 9 : i8} : (tensor<8xi8>) -> tensor<8xi8>
  %b = tosa.cast %a : (tensor<8xi8>) -> tensor<8xf32>
  %c = tosa.cast %b : (tensor<8xf32>) -> tensor<8xi8>
  %d = tosa.clamp %c {min_val = 2 : i8, max_val = 5 : i8} : (tensor<8xi8>) -> tensor<8xi8>
  return %d : tensor<8xi8>
}

// -----

!q = tensor<8x!quant.uniform<i8:f32, 0.5>>

// CHECK-LABEL: func.func @keeps_host_types(
// CHECK:       func.func private @ethosu.keeps_host_types_npu0(
// CHECK-SAME:    tensor<8x!quant.uniform<i8:f32, 5.000000e-01>>, tensor<8xi1>)
// CHECK-SAME:    -> (tensor<8x!quant.uniform<i8:f32, 5.000000e-01>>, tensor<8xi1>)
func.func @keeps_host_types(%x: !q, %p: tensor<8xi1>) -> (!q, tensor<8xi1>) {
  %y = tosa.clamp %x {min_val = 0 : i8, max_val = 9 : i8} : (!q) -> !q
  %n = tosa.logical_not %p : (tensor<8xi1>) -> tensor<8xi1>
  return %y, %n : !q, tensor<8xi1>
}
