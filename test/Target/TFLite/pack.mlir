// RUN: ethosu-translate --export-tflite %s | ethosu-translate --import-tflite | FileCheck %s

// RUN: sed '/^  npu.regions/s/fast 32/fast 0/' %s | ethosu-translate --export-tflite \
// RUN:   | ethosu-translate --import-tflite | FileCheck %s --check-prefix=NO-CACHE
// NO-CACHE: %[[FAST:.+]] = tfl.placeholder {{.*}} "scratch_fast"{{.*}} : tensor<0xui8>
// NO-CACHE: "ethos-u"(%{{[0-9]+}}, %{{[0-9]+}}, %{{[0-9]+}}, %[[FAST]], %arg0)

// DEFINE: %{refuse} = %s | not ethosu-translate --export-tflite 2>&1 | FileCheck %s --check-prefix
// RUN: sed 's/@second inputs \[32/@second inputs [48/' %{refuse} MISPLACED
// MISPLACED: error: 'npu.invoke' op has an input that is not at offset 48
// RUN: sed '/^  npu.regions/d' %{refuse} NO-REGIONS
// NO-REGIONS: error: expected one 'npu.regions'

!t = tensor<16xi8>
!q = tensor<16x!quant.uniform<i8:f32, 0.5>>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u65-256">} {
  // Our plan replaces the model's.
  // CHECK: @main(%arg0: {{.*}} #tfl.tensor<name = "x", arena_offset = 0>
  func.func @main(%x: !q {tfl.tensor = #tfl.tensor<name = "x", arena_offset = 640>,
                          ethosu.buffer = #ethosu.buffer<address = 0>}) -> !t {
    // CHECK-DAG: %[[STREAM:.+]] = tfl.pseudo_const {{.*}} #tfl.tensor<name = "first_command_stream">
    // CHECK-DAG: %[[CONSTANTS:.+]] = tfl.pseudo_const {{.*}} #tfl.tensor<name = "read_only">
    // CHECK-DAG: %[[ARENA:.+]] = tfl.placeholder {{.*}} "scratch", arena_offset = 0>} : tensor<64xui8>
    // CHECK-DAG: %[[FAST:.+]] = tfl.placeholder {{.*}} "scratch_fast", arena_offset = 0>} : tensor<32xui8>
    // CHECK:      %[[Y:.+]] = tfl.opaque custom "ethos-u"(%[[STREAM]], %[[CONSTANTS]], %[[ARENA]], %[[FAST]], %arg0)
    // CHECK-SAME:   array<i8: 1, 4, 1>, tfl.tensor = #tfl.tensor<name = "y", arena_offset = 16>} {{.*}} -> tensor<16x!quant
    %0 = quant.scast %x : !q to !t
    %1 = npu.invoke @first(%0) : (!t) -> !t
    %y = quant.scast %1 {tfl.tensor = #tfl.tensor<name = "y">} : !t to !q

    // CHECK-NEXT: %[[Z:.+]] = tfl.abs %[[Y]] {{.*}}arena_offset = 32>
    %z = tfl.abs %y {ethosu.buffers = [#ethosu.buffer<address = 32>]} : (!q) -> !q

    // The programs share the regions, and a result without a name gets one.
    // CHECK:      "ethos-u"(%{{.+}}, %[[CONSTANTS]], %[[ARENA]], %[[FAST]], %[[Z]], %[[Y]])
    // CHECK-SAME:   #tfl.tensor<name = "second:0", arena_offset = 48>
    %2 = quant.scast %z : !q to !t
    %3 = npu.invoke @second(%2, %1) : (!t, !t) -> !t
    return %3 : !t
  }

  npu.program @first inputs [0] outputs [16] {
    npu.dma #npu.span<1, 0, 16> to #npu.span<1, 16, 16>
  }
  npu.program @second inputs [32, 16] outputs [48] {
    npu.dma #npu.span<1, 32, 16> to #npu.span<1, 48, 16>
  }
  npu.regions arena 64 fast 32 constants dense<> : tensor<0xi8>
}
