// Only the rolling buffer stays in region 1, and the gap below it closes.
// RUN: ethosu-opt %s --ethosu-place-edges=separate-io-regions --ethosu-to-npu | FileCheck %s --check-prefix SEPARATE
// SEPARATE: module attributes {ethosu.cop2, ethosu.separate_io = 192 : i64
// SEPARATE: npu.program @npu inputs [192] outputs [704]
// SEPARATE-NEXT: ifm <{{[^>]*}}region = 3, bases = [0]{{.*}} ofm <{{[^>]*}}region = 1, bases = [0]
// SEPARATE: ifm <3x4x16 {{[^>]*}}region = 1{{.*}} ofm <{{[^>]*}}region = 4, bases = [0]
// SEPARATE: npu.regions arena 192

// RUN: not ethosu-opt %s --ethosu-place-edges=cpu-tensor-alignment=24 2>&1 | FileCheck %s --check-prefix ODD
// ODD: error: an alignment must be a power of 2, and at least 16

!in = tensor<1x8x4x16xi8>
!out = tensor<1x6x4x16xi8>
#input = #ethosu.buffer<address = 0>
#output = #ethosu.buffer<address = 64>
#ring = #ethosu.buffer<address = 2048, rows = 3>
#rows = #ethosu.schedule<stripe = 1x4x16, block = 2x4x16>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  func.func @main(%x: !in {ethosu.buffer = #input}) -> !out {
    %0 = call @npu(%x) {ethosu.buffers = [#output]} : (!in) -> !out
    return %0 : !out
  }

  func.func private @npu(%x: !in {ethosu.buffer = #input}) -> !out attributes {ethosu.npu} {
    %0 = ethosu.cascade -> !out {
      %1 = ethosu.pooling max %x kernel [1, 2] pad [0, 0, 0, 1] {ethosu.buffers = [#ring], ethosu.schedule = #rows}
          : (!in) -> !in
      %2 = ethosu.pooling max %1 kernel [3, 1] {ethosu.buffers = [#output], ethosu.schedule = #rows} : (!in) -> !out
      ethosu.yield %2 : !out
    }
    return %0 : !out
  }
}
