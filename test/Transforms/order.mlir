// RUN: ethosu-opt %s --ethosu-order | FileCheck %s

!t = tensor<1x4x4x8xi8>

// CHECK-LABEL: @deepest_branch_first
// CHECK-NEXT: ethosu.identity %arg0 scale <2, 0>
// CHECK-NEXT: ethosu.identity %{{.+}} scale <3, 0>
// CHECK-NEXT: ethosu.identity %arg0 scale <5, 0>
// CHECK-NEXT: ethosu.binary_elementwise
func.func @deepest_branch_first(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.identity %x scale <2, 0> : (!t) -> !t
  %short = ethosu.identity %x scale <5, 0> : (!t) -> !t
  %long = ethosu.identity %0 scale <3, 0> : (!t) -> !t
  %1 = ethosu.binary_elementwise add %short, %long : (!t, !t) -> !t
  return %1 : !t
}

// CHECK-LABEL: @unused_ops_go
// CHECK-NEXT: return
func.func @unused_ops_go(%x: !t) -> !t attributes {ethosu.npu} {
  %0 = ethosu.identity %x : (!t) -> !t
  %1 = ethosu.identity %0 : (!t) -> !t
  return %x : !t
}

// CHECK-LABEL: @host_is_left_alone
// CHECK-NEXT: ethosu.identity
func.func @host_is_left_alone(%x: !t) -> !t {
  %0 = ethosu.identity %x : (!t) -> !t
  return %x : !t
}

// CHECK-LABEL: @copy_follows_the_first_piece
// CHECK-NEXT: ethosu.identity %arg0 scale <2, 0>
// CHECK-NEXT: ethosu.identity %arg1
// CHECK-NEXT: ethosu.identity %{{.+}} scale <3, 0>
func.func @copy_follows_the_first_piece(%x: !t, %old: !t) -> (!t, tensor<256xi8>) attributes {ethosu.npu} {
  %new = ethosu.identity %x scale <2, 0> : (!t) -> !t
  %0 = ethosu.identity %new scale <3, 0> : (!t) -> !t
  %1 = ethosu.identity %0 scale <5, 0> : (!t) -> !t
  %copy = ethosu.identity %old : (!t) -> !t
  %both = ethosu.assemble %copy at <0 + [128 by 1]>, %new at <128 + [128 by 1]> : (!t, !t) -> tensor<256xi8>
  return %1, %both : !t, tensor<256xi8>
}
