// RUN: ethosu-opt %s --split-input-file --verify-diagnostics

func.func @dynamic_shape(%x: tensor<i8>) {
  // expected-error @+1 {{must be statically shaped tensor}}
  %0 = tfl.abs %x : (tensor<i8>) -> tensor<?xi8>
  return
}

// -----

func.func @required_operand_is_none(%x: none) {
  // expected-error @+1 {{operand #0 must be statically shaped tensor}}
  %0 = tfl.abs %x : (none) -> tensor<i8>
  return
}

// -----

func.func @missing_option(%x: tensor<i8>) {
  // expected-error @+1 {{requires attribute 'beta'}}
  %0 = tfl.softmax %x : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @misspelt_option(%x: tensor<i8>) {
  // expected-error @+1 {{has no option "aproximate"}}
  %0 = tfl.gelu %x {aproximate = true} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @option_of_the_wrong_kind(%x: tensor<i8>) {
  // expected-error @+1 {{'approximate' failed to satisfy constraint}}
  %0 = tfl.gelu %x {approximate = "yes"} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @unknown_enumerator(%x: tensor<i8>) {
  // expected-error @+1 {{REFLECT or SYMMETRIC}}
  %0 = tfl.mirror_pad %x, %x {mode = "WRAP"} : (tensor<i8>, tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @zero_block_size(%x: tensor<i8>) {
  // expected-error @+1 {{whose value is positive}}
  %0 = tfl.depth_to_space %x {block_size = 0} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @wide_integer(%x: tensor<i8>) {
  // expected-error @+1 {{32-bit integer}}
  %0 = tfl.concatenation %x {axis = 4294967296} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @options_without_a_table(%x: tensor<i8>) {
  // expected-error @+1 {{cannot keep its options in table "NONE"}}
  %0 = tfl.gelu %x {approximate = true, tfl.options = "NONE"} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @empty_concatenation() {
  // expected-error @+1 {{expects at least one input}}
  %0 = tfl.concatenation : () -> tensor<i8>
  return
}

// -----

func.func @pack_count(%x: tensor<i8>) {
  // expected-error @+1 {{expects 2 inputs, but has 1}}
  %0 = tfl.pack %x {values_count = 2} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @unpack_count(%x: tensor<i8>) {
  // expected-error @+1 {{expects 2 outputs, but has 1}}
  %0 = tfl.unpack %x {num = 2} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @split_count(%x: tensor<i8>) {
  // expected-error @+1 {{expects 2 outputs, but has 1}}
  %0 = tfl.split %x, %x {num_splits = 2} : (tensor<i8>, tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @split_v_count(%x: tensor<i8>) {
  // expected-error @+1 {{expects 2 outputs, but has 1}}
  %0 = tfl.split_v %x, %x, %x {num_splits = 2} : (tensor<i8>, tensor<i8>, tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @missing_subgraph() {
  // expected-error @+1 {{calls @absent, which is not a function}}
  tfl.call_once {init_subgraph = @absent} : () -> ()
  return
}

// -----

func.func @branch(%x: tensor<i8>) {
  // expected-error @+1 {{expects @branch to have 0 inputs and 0 outputs}}
  tfl.if %x {then_subgraph = @branch, else_subgraph = @branch} : (tensor<i8>) -> ()
  return
}

// -----

func.func @loop(%x: tensor<i8>) {
  // expected-error @+1 {{expects @loop to have 1 inputs and 1 outputs}}
  %0 = tfl.while %x {cond_subgraph = @loop, body_subgraph = @loop} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @constant_of_another_width() {
  // expected-error @+1 {{expects a value of type 'tensor<i8>', not 'tensor<i16>'}}
  %0 = tfl.pseudo_const dense<1> : tensor<i16> as !quant.uniform<i8:f32, 0.5>
  return
}

// -----

func.func @sparse_attribute() {
  // expected-error @+1 {{expects dense numbers or a dense_resource}}
  %0 = tfl.pseudo_const sparse<[[0]], [1]> : tensor<2xi8>
  return
}

// -----

func.func @short_resource() {
  // expected-error @+1 {{has 3 bytes of data, but its shape needs 4}}
  %0 = tfl.pseudo_const dense_resource<data> : tensor<2xi16>
  return
}

{-# dialect_resources: {builtin: {data: "0x01000000010203"}} #-}

// -----

func.func @info_for_each_result() {
  // expected-error @+1 {{expects 'tfl.tensor' to be one #tfl.tensor for each result}}
  %0:2 = tfl.opaque "UNIQUE"() {tfl.tensor = #tfl.tensor<>} : () -> (tensor<i8>, tensor<i8>)
  return
}

// -----

func.func @negative_arena_offset() {
  // expected-error @+1 {{arena offset -1 is not in [0, 2^31)}}
  %0 = tfl.placeholder {tfl.tensor = #tfl.tensor<arena_offset = -1>} : tensor<i8>
  return
}

// -----

func.func @version_is_not_a_number(%x: tensor<i8>) {
  // expected-error @+1 {{expects 'tfl.version' to be a 32-bit integer}}
  %0 = tfl.abs %x {tfl.version = "2"} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

func.func @unknown_attribute(%x: tensor<i8>) {
  // expected-error @+1 {{has unknown attribute 'tfl.name'}}
  %0 = tfl.abs %x {tfl.name = "a"} : (tensor<i8>) -> tensor<i8>
  return
}

// -----

// expected-error @+1 {{argument 0 can only have 'tfl.tensor'}}
func.func private @argument(tensor<i8> {tfl.tensor = 1})
