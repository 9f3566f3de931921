// RUN: ethosu-translate --export-tflite %s -o %t.tflite
// RUN: ethosu-translate --import-tflite %t.tflite --mlir-print-debuginfo --mlir-print-local-scope \
// RUN:   | FileCheck %s --implicit-check-not=OfflineMemoryAllocation --implicit-check-not=other.note
// RUN: grep -c OfflineMemoryAllocation %t.tflite

// CHECK:      tfl.fields = {description = "Tiny"}
// CHECK-SAME: #tfl.metadata<name = "notes", data = dense_resource<{{.+}}> : tensor<2xi8>>
// CHECK-SAME: #tfl.signature<"b" = @subgraph1 outputs <"state" = tensor "state">>
// CHECK-SAME: #tfl.signature<"a" = @main inputs <"in" = 0> outputs <"same" = 1>, <"out" = 0>>
module attributes {
  tfl.fields = {description = "Tiny"},
  tfl.metadata = [#tfl.metadata<name = "notes", data = dense<7> : tensor<2xi8>>],
  tfl.signatures = [
    #tfl.signature<"b" = @helper outputs <"state" = tensor "state">>,
    #tfl.signature<"a" = @main inputs <"in" = 0> outputs <"same" = 1>, <"out" = 2>>]
} {
  func.func @helper() attributes {tfl.fields = {name = "Helper"}} {
    %0 = tfl.placeholder {tfl.tensor = #tfl.tensor<name = "state", is_variable = true, arena_offset = 32>} : tensor<2xi8>
    return
  }

  // CHECK: @main(%[[X:[^:]+]]: tensor<1xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1], arena_offset = 0>}
  func.func @main(%x: tensor<1xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1], arena_offset = 0>})
      -> (tensor<1xi8>, tensor<1xi8>, tensor<1xi8>) {
    // CHECK-NEXT: %[[ABSENT:.+]] = tfl.no_value loc
    // CHECK-NEXT: %[[Y:.+]] = tfl.fully_connected %[[X]], %[[X]], %[[ABSENT]] {{.*}} tfl.version = 5 : i32} {{.*}} loc("y")
    %absent = tfl.no_value
    %y = tfl.fully_connected %x, %x, %absent {tfl.tensor = #tfl.tensor<name = "y">, tfl.version = 5, other.note}
        : (tensor<1xi8>, tensor<1xi8>, none) -> tensor<1xi8>

    // CHECK-NEXT: %[[OMITTED:.+]] = tfl.no_value omitted
    // CHECK-NEXT: tfl.reshape %[[X]], %[[OMITTED]] : {{.*}} loc("operator 1")
    %omitted = tfl.no_value omitted
    %0 = tfl.reshape %x, %omitted : (tensor<1xi8>, none) -> tensor<1xi8>

    // CHECK-NEXT: tfl.opaque "STABLEHLO_CASE"() {options = {branch_subgraph_indices = [@subgraph1, @main]}
    tfl.opaque "STABLEHLO_CASE"() {options = {branch_subgraph_indices = [@helper, @main]},
                                   tfl.options = "StablehloCaseOptions"} : () -> ()

    // CHECK-NEXT: return %[[Y]], %[[X]], %[[Y]]
    return %y, %x, %y : tensor<1xi8>, tensor<1xi8>, tensor<1xi8>
  }

  // CHECK:      @subgraph1() attributes {tfl.fields = {name = "Helper"}}
  // CHECK-NEXT:   #tfl.tensor<name = "state", is_variable = true, arena_offset = 32>
}
