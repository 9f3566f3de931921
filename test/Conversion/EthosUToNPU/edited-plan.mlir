// A plan that no search made is expanded as it stands.
// RUN: ethosu-opt %s --ethosu-to-npu | FileCheck %s
// RUN: ethosu-opt %s --ethosu-to-npu --npu-encode-weights --npu-synchronize | ethosu-translate --emit-command-stream -o %t

// Each of these edits breaks it.
// DEFINE: %{refuse} = %s | not ethosu-opt --ethosu-to-npu 2>&1 | FileCheck %s --check-prefix
// RUN: sed '/^#/s/rows = 4/rows = 3/' %{refuse} OVERWRITTEN
// RUN: sed '/^#output/s/2048/256/' %{refuse} OVERWRITTEN
// OVERWRITTEN: op cannot run as planned: bytes {{.*}} of region 1 are overwritten while they are still needed
// RUN: sed '/^#ring/s/1024/0/' %{refuse} OVERLAP
// OVERLAP: op cannot run as planned: the output at 0 of region 1 overlaps what the op reads
// RUN: sed '/^#output/s/>/, layout = nhcwb16>/' %{refuse} BRICKS
// BRICKS: a tensor is accessed in a way that NHCWB16 does not allow
// RUN: sed '/^#output/s/>/, rows = 2>/' %{refuse} RING
// RING: a tensor is accessed in a way that a rolling buffer does not allow
// RUN: sed '/^#input/s/</<region = 2, /' %{refuse} HIDDEN
// HIDDEN: a tensor that the host sees must lie in the arena
// RUN: sed '/^#ring/s/</<region = 2, /' %{refuse} NO-CACHE
// NO-CACHE: error: the plan uses region 2, which Shared_Sram does not have
// RUN: sed '/^#pool/s/block = 2x4x16/block = 2x3x16/' %{refuse} BLOCK
// BLOCK: 'ethosu.pooling' op cannot have its block
// RUN: sed '/^#pool/s/2x4x32/2x4x8/' %{refuse} SLICE
// SLICE: the depth of a slice must be a multiple of 16
// RUN: sed '/^#pool/s/>/, staging = <addresses = [8192], bytes = 16>>/' %{refuse} NO-WEIGHTS
// NO-WEIGHTS: there are no weights to stage
// RUN: sed '/^#staging/s/, 4608\], bytes = 512, streamed = true/], bytes = 512/' %{refuse} NOT-STREAMED
// NOT-STREAMED: the weights of depth slices can only be staged by streaming
// RUN: sed '/@main/s/= #input/= #output/' %{refuse} DISAGREE
// DISAGREE: error: the host and the NPU disagree on a tensor's buffer
// RUN: sed 's/ethosu.buffers = \[#ring\], //' %{refuse} NO-BUFFER
// NO-BUFFER: error: a tensor has no buffer; --ethosu-cascade plans them
// RUN: ethosu-opt %s --ethosu-to-npu | not ethosu-opt --ethosu-to-npu 2>&1 | FileCheck %s --check-prefix TWICE
// TWICE: error: the module is already compiled

!in = tensor<1x6x4x16xi8>
!mid = tensor<1x6x4x32xi8>
#input = #ethosu.buffer<address = 0>
#ring = #ethosu.buffer<address = 1024, layout = nhcwb16, rows = 4>
#output = #ethosu.buffer<address = 2048>
#staging = #ethosu.staging<addresses = [4096, 4608], bytes = 512, streamed = true>
#conv = #ethosu.schedule<stripe = 3x4x16, block = 2x4x16, staging = #staging>
#pool = #ethosu.schedule<stripe = 2x4x32, block = 2x4x16>

module attributes {ethosu.system = #ethosu.system<accelerator = "ethos-u55-128">} {
  // CHECK: npu.invoke @npu(%arg0)
  func.func @main(%x: !in {ethosu.buffer = #input}) -> !mid {
    %0 = call @npu(%x) {ethosu.buffers = [#output]} : (!in) -> !mid
    return %0 : !mid
  }

  // CHECK: npu.program @npu inputs [0] outputs [2048]

  // Two slices of channels take turns in the staging buffers.
  // CHECK-NEXT: npu.dma #[[LOW:.+]] to #npu.span<1, 4096, 512>
  // CHECK-NEXT: conv ifm <3x4x16 {{[^>]*}} bases = [0], {{.*}} ofm <3x4x16 {{[^>]*}} bases = [1024], layout = nhcwb16, strides = [128, 16, 64]>
  // CHECK-SAME:   filter #[[LOW]] staged <1, 4096, 512>
  // CHECK-NEXT: npu.dma #{{.+}} to #npu.span<1, 4608, 512>
  // CHECK-NEXT: conv {{.*}} ofm <3x4x16 {{[^>]*}} bases = [1088],

  // Only the first and the last stripe are padded.
  // CHECK-NEXT: max_pool ifm <3x4x32 {{[^>]*}} bases = [1024], {{.*}} bases = [2048], {{.*}} pad [1, 0, 0, 0]

  // Rows 3 and 4 are written around the end of the buffer, and rows 1 to 4 are read so.
  // CHECK:      conv ifm <2x4x16 {{[^>]*}} bases = [192], {{.*}} bases = [1408, 0, 1024, 0], {{.*}} tiles = [4, 1, 1]>
  // CHECK:      max_pool ifm <4x4x32 {{[^>]*}} bases = [1152, 0, 1024, 0], {{.*}} tiles = [4, 3, 3]>
  // CHECK-SAME:   bases = [2304], {{.*}} window [3, 1] scale
  // CHECK:      max_pool ifm <3x4x32 {{.*}} bases = [2560], {{.*}} pad [0, 0, 1, 0]
  // CHECK-NEXT: }
  // CHECK-NEXT: npu.regions arena 5120 fast 0
  func.func private @npu(%x: !in {ethosu.buffer = #input}) -> !mid attributes {ethosu.npu} {
    %w = ethosu.constant dense<1> : tensor<32x1x1x16xi8>
    %0 = ethosu.cascade -> !mid {
      %1 = ethosu.conv2d %x, %w {ethosu.buffers = [#ring], ethosu.schedule = #conv} : (!in, tensor<32x1x1x16xi8>) -> !mid
      %2 = ethosu.pooling max %1 kernel [3, 1] pad [1, 0, 1, 0] {ethosu.buffers = [#output], ethosu.schedule = #pool}
          : (!mid) -> !mid
      ethosu.yield %2 : !mid
    }
    return %0 : !mid
  }
}
