// RUN: ethosu-opt %s --split-input-file --tfl-resolve-shapes='input-shape=x=3x6' --verify-diagnostics \
// RUN:   | FileCheck %s

// CHECK-LABEL: @folds(
// CHECK-SAME:      %[[X:.+]]: tensor<3x6xi8> {tfl.tensor = #tfl.tensor<name = "x">}) -> tensor<6x3xi8>
// CHECK-NEXT:    %[[SHAPE:.+]] = tfl.pseudo_const dense<[6, 3]>
// CHECK-NEXT:    %[[Y:.+]] = tfl.reshape %[[X]], %[[SHAPE]] {tfl.tensor = #tfl.tensor<name = "y">}
// CHECK-NEXT:    return %[[Y]]
func.func @folds(%x: tensor<1x1xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1, -1]>}) -> tensor<1x1xi8> {
  %last = tfl.pseudo_const dense<-1> : tensor<1xi32>
  %0 = tfl.shape %x : (tensor<1x1xi8>) -> tensor<2xi32>
  %1 = tfl.strided_slice %0, %last, %last, %last {end_mask = 1} : (tensor<2xi32>, tensor<1xi32>, tensor<1xi32>, tensor<1xi32>) -> tensor<2xi32>
  %2 = tfl.reshape %x, %1 {tfl.tensor = #tfl.tensor<name = "y", shape_signature = [-1, -1]>} : (tensor<1x1xi8>, tensor<2xi32>) -> tensor<1x1xi8>
  return %2 : tensor<1x1xi8>
}

// -----

// A shape that depends on the data is no constant, and nor is a division by 0.
// CHECK-LABEL: @unknown(
// CHECK:         %[[WHERE:.+]] = tfl.opaque "WHERE"{{.+}}shape_signature = [-1, 1]
// CHECK:         tfl.shape %[[WHERE]]
// CHECK:         tfl.pseudo_const dense<[3, 6]>
// CHECK-NEXT:    tfl.floor_div
func.func @unknown(%x: tensor<3x6xi8> {tfl.tensor = #tfl.tensor<name = "x">}, %mask: tensor<4xi1>) -> (tensor<2xi32>, tensor<2xi32>) {
  %0 = tfl.opaque "WHERE"(%mask) {tfl.tensor = #tfl.tensor<shape_signature = [-1, 1]>} : (tensor<4xi1>) -> tensor<1x1xi64>
  %1 = tfl.shape %0 : (tensor<1x1xi64>) -> tensor<2xi32>
  %zero = tfl.pseudo_const dense<0> : tensor<i32>
  %2 = tfl.shape %x : (tensor<3x6xi8>) -> tensor<2xi32>
  %3 = tfl.floor_div %2, %zero : (tensor<2xi32>, tensor<i32>) -> tensor<2xi32>
  return %1, %3 : tensor<2xi32>, tensor<2xi32>
}

// -----

// CHECK-LABEL: @branches(
// CHECK:         tfl.if {{.+}} -> tensor<3x6xi8>
// CHECK:       @then(%{{.+}}: tensor<3x6xi8>
// CHECK:       @else(%{{.+}}: tensor<3x6xi8>
func.func @branches(%x: tensor<1x6xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1, 6]>}, %c: tensor<i1>) -> tensor<1x6xi8> {
  %0 = tfl.if %c, %x {then_subgraph = @then, else_subgraph = @else} : (tensor<i1>, tensor<1x6xi8>) -> tensor<1x6xi8>
  return %0 : tensor<1x6xi8>
}
func.func @then(%x: tensor<1x6xi8>) -> tensor<1x6xi8> {
  %0 = tfl.abs %x : (tensor<1x6xi8>) -> tensor<1x6xi8>
  return %0 : tensor<1x6xi8>
}
func.func @else(%x: tensor<1x6xi8>) -> tensor<1x6xi8> {
  return %x : tensor<1x6xi8>
}

// -----

// A tensor that grows has its first shape for one iteration only.
// CHECK-LABEL: @body(
// CHECK-NEXT:    tfl.shape
// CHECK-NEXT:    tfl.concatenation {{.+}}shape_signature = [-1]
func.func @grows(%x: tensor<3x6xi8> {tfl.tensor = #tfl.tensor<name = "x">}, %list: tensor<1xi32>) -> tensor<1xi32> {
  %0 = tfl.while %list {cond_subgraph = @cond, body_subgraph = @body, tfl.tensor = #tfl.tensor<shape_signature = [-1]>} : (tensor<1xi32>) -> tensor<1xi32>
  return %0 : tensor<1xi32>
}
func.func @cond(%list: tensor<1xi32> {tfl.tensor = #tfl.tensor<shape_signature = [-1]>}) -> tensor<i1> {
  %0 = tfl.opaque custom "IsShort"(%list) : (tensor<1xi32>) -> tensor<i1>
  return %0 : tensor<i1>
}
func.func @body(%list: tensor<1xi32> {tfl.tensor = #tfl.tensor<shape_signature = [-1]>}) -> tensor<1xi32> {
  %0 = tfl.shape %list : (tensor<1xi32>) -> tensor<1xi32>
  %1 = tfl.concatenation %list, %0 {tfl.tensor = #tfl.tensor<shape_signature = [-1]>} : (tensor<1xi32>, tensor<1xi32>) -> tensor<1xi32>
  return %1 : tensor<1xi32>
}

// -----

func.func @custom(%x: tensor<1x6xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1, 6]>}) -> tensor<1x6xi8> {
  // expected-error @below {{cannot be carried through ABS: the compiler has no rule for its shapes}}
  %0 = tfl.opaque custom "ABS"(%x) : (tensor<1x6xi8>) -> tensor<1x6xi8>
  return %0 : tensor<1x6xi8>
}

// -----

func.func @computed(%x: tensor<1x6xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1, 6]>}, %n: tensor<2xi32>) -> tensor<1x6xi8> {
  // expected-error @below {{cannot be carried through TILE: it depends on values that are known only at run time}}
  %0 = tfl.tile %x, %n : (tensor<1x6xi8>, tensor<2xi32>) -> tensor<1x6xi8>
  return %0 : tensor<1x6xi8>
}

// -----

// CHECK-LABEL: @opaque_rules(
// CHECK:         tfl.opaque "CUMSUM"{{.+}} -> tensor<3x6xi8>
// CHECK-NEXT:    tfl.opaque "ADD_N"{{.+}} -> tensor<3x6xi8>
// CHECK-NEXT:    tfl.pseudo_const dense<2> : tensor<i32>
func.func @opaque_rules(%x: tensor<1x6xi8> {tfl.tensor = #tfl.tensor<name = "x", shape_signature = [-1, 6]>}, %axis: tensor<i32>) -> (tensor<1x6xi8>, tensor<i32>) {
  %0 = tfl.opaque "CUMSUM"(%x, %axis) : (tensor<1x6xi8>, tensor<i32>) -> tensor<1x6xi8>
  %1 = tfl.opaque "ADD_N"(%x, %0) : (tensor<1x6xi8>, tensor<1x6xi8>) -> tensor<1x6xi8>
  %2 = tfl.opaque "RANK"(%1) : (tensor<1x6xi8>) -> tensor<i32>
  return %1, %2 : tensor<1x6xi8>, tensor<i32>
}

// -----

// Settling a shape can end a disagreement, or bring one to light.
// CHECK-LABEL: @stale(
// CHECK-NEXT:    %[[Y:.+]] = tfl.abs %{{[a-z0-9]+}} : (tensor<3x6xi8>) -> tensor<3x6xi8>
// CHECK-NEXT:    tfl.neg %[[Y]] {tfl.stale_shape} : (tensor<3x6xi8>) -> tensor<5xi8>
func.func @stale(%x: tensor<3x6xi8> {tfl.tensor = #tfl.tensor<name = "x">}) -> tensor<5xi8> {
  %0 = tfl.abs %x {tfl.stale_shape} : (tensor<3x6xi8>) -> tensor<i8>
  %1 = tfl.neg %0 : (tensor<i8>) -> tensor<5xi8>
  return %1 : tensor<5xi8>
}
