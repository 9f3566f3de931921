// DEFINE: %{lower} = --ethosu-outline --ethosu-cascade --ethosu-to-npu
// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-128 %{lower} \
// RUN:   | FileCheck %s --check-prefixes=CHECK,KEPT --implicit-check-not=npu.dma -DFIRST=22528 -DSECOND=22784
// RUN: ethosu-opt %s --ethosu-attach-system=accelerator-config=ethos-u55-32 %{lower} \
// RUN:   | FileCheck %s --check-prefixes=CHECK,LOST --implicit-check-not=npu.dma -DFIRST=14336 -DSECOND=14592

!t = tensor<1x1x1x16xi8>
!wide = tensor<1x1x1x16xi16>
#one = #ethosu.output<activation = table, table = dense<1> : tensor<256xi8>>
#two = #ethosu.output<activation = table, table = dense<2> : tensor<256xi8>>

// CHECK-LABEL: npu.program @reuse_npu0
// CHECK:      npu.dma #npu.span<0, 0, 256> to #npu.span<8, [[FIRST]], 256>
// CHECK-NEXT: function = table>
// CHECK-NEXT: npu.dma #npu.span<0, 256, 256> to #npu.span<8, [[SECOND]], 256>
// CHECK-NEXT: function = table, slot = 1>
// CHECK-NEXT: function = table>
// CHECK-NEXT: npu.kernel abs
// With 16 banks, that has overwritten the tables.
// KEPT-NEXT:  function = table, slot = 1>
// LOST-NEXT:  npu.dma #npu.span<0, 256, 256> to #npu.span<8, [[FIRST]], 256>
func.func @reuse(%x: !t) -> !t {
  %0 = ethosu.identity %x output #one : (!t) -> !t
  %1 = ethosu.identity %0 output #two : (!t) -> !t
  %2 = ethosu.identity %1 output #one : (!t) -> !t
  %3 = ethosu.unary_elementwise abs %2 : (!t) -> !t
  %4 = ethosu.identity %3 output #two : (!t) -> !t
  return %4 : !t
}

// A program starts with no tables, and a 16-bit table takes every slot.
// CHECK-LABEL: npu.program @evict_npu0
// CHECK: npu.dma #npu.span<0, 0, 256>
// CHECK: npu.dma #npu.span<0, 512, 2048> to #npu.span<8, [[FIRST]], 2048>
// CHECK: npu.dma #npu.span<0, 0, 256>
func.func @evict(%x: !t, %y: !wide) -> (!t, !wide, !t) {
  %0 = ethosu.identity %x output #one : (!t) -> !t
  %1 = ethosu.identity %y output <activation = table, table = dense<772> : tensor<513xi16>> : (!wide) -> !wide
  %2 = ethosu.identity %0 output #one : (!t) -> !t
  return %0, %1, %2 : !t, !wide, !t
}

// Each interval has a base and a slope.
// CHECK: 02020403000004030000
