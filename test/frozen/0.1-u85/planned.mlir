module attributes {ethosu.alternatives = array<i64: 10752, 16741, 0, 29606, 9984, 18020, 15376, 16507>, ethosu.front = array<i64: 0, 29772, 16, 27782, 32, 25928, 48, 24752, 64, 24276, 80, 23653, 96, 22701, 464, 21659, 768, 20691, 1152, 19649, 2112, 18822, 2304, 18657, 3840, 18205, 6720, 17466, 6864, 17205, 7216, 17053, 7552, 16222, 9984, 15780, 10112, 14986, 10752, 14370, 12304, 14098, 15376, 13876>, ethosu.system = #ethosu.system<accelerator = "ethos-u85-256", config = "Ethos_U85_SYS_DRAM_Mid", memory_mode = "Dedicated_Sram_384KB">} {
  func.func @main(%arg0: tensor<1x24x8x3x!quant.uniform<i8:f32, 0.045272346585988998:48>> {ethosu.buffer = #ethosu.buffer<address = 0>, tfl.tensor = #tfl.tensor<name = "t0_0">}) -> tensor<1x5x!quant.uniform<i8:f32, 3.906250e-03:-128>> attributes {tfl.fields = {name = "graph0"}} {
    %0 = quant.scast %arg0 : tensor<1x24x8x3x!quant.uniform<i8:f32, 0.045272346585988998:48>> to tensor<1x24x8x3xi8>
    %1 = call @main_npu0(%0) {ethosu.buffers = [#ethosu.buffer<address = 0>]} : (tensor<1x24x8x3xi8>) -> tensor<1x16xi8>
    %2 = quant.scast %1 {tfl.tensor = #tfl.tensor<name = "t0_18">} : tensor<1x16xi8> to tensor<1x16x!quant.uniform<i8:f32, 0.055811420083045959:-40>>
    %3 = tfl.tanh %2 {ethosu.buffers = [#ethosu.buffer<address = 16>], ethosu.cpu_reason = "it is named in --ignore-ops; remove it from that list", tfl.tensor = #tfl.tensor<name = "t0_19">} : (tensor<1x16x!quant.uniform<i8:f32, 0.055811420083045959:-40>>) -> tensor<1x16x!quant.uniform<i8:f32, 7.812500e-03>>
    %4 = quant.scast %3 : tensor<1x16x!quant.uniform<i8:f32, 7.812500e-03>> to tensor<1x16xi8>
    %5 = call @main_npu1(%4) {ethosu.buffers = [#ethosu.buffer<address = 0>]} : (tensor<1x16xi8>) -> tensor<1x5xi8>
    %6 = quant.scast %5 {tfl.tensor = #tfl.tensor<name = "t0_23">} : tensor<1x5xi8> to tensor<1x5x!quant.uniform<i8:f32, 3.906250e-03:-128>>
    return %6 : tensor<1x5x!quant.uniform<i8:f32, 3.906250e-03:-128>>
  }
  func.func private @main_npu0(%arg0: tensor<1x24x8x3xi8> {ethosu.buffer = #ethosu.buffer<address = 0>}) -> tensor<1x16xi8> attributes {ethosu.npu} {
    %0 = ethosu.constant dense_resource<buffer1> : tensor<8x3x3x3xi8>
    %1 = ethosu.cascade -> tensor<1x24x8x8xi8> {
      %14 = ethosu.conv2d %arg0 as <zero_point = 48>, %0 pad [1, 1, 1, 1] bias [9827, -2302, -1471, 9711, -4570, -10116, -4367, 5103] multiplier [1883581603, 2010262622, 1183542921, 1969318539, 1258603604, 1802255119, 1857904510, 1302479478] shift [39, 39, 38, 39, 39, 39, 39, 39] output <zero_point = -128> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 0>], ethosu.schedule = #ethosu.schedule<stripe = 24x8x8, block = 12x8x16, micro_block = 2x2x8, traversal = part_kernel_first>} : (tensor<1x24x8x3xi8>, tensor<8x3x3x3xi8>) -> tensor<1x24x8x8xi8>
      ethosu.yield %14 : tensor<1x24x8x8xi8>
    }
    %2 = ethosu.constant dense_resource<buffer3> : tensor<32x1x1x8xi8>
    %3 = ethosu.cascade -> tensor<1x24x8x32xi8> {
      %14 = ethosu.conv2d %1 as <zero_point = -128>, %2 bias [-3052, 4955, 5282, -405, -5666, 851, 4408, -1514, 4807, -5620, 3020, -4851, 4610, -290, 2824, -5349, 2022, -4558, -612, 251, 3399, -975, -4542, 1778, -5418, -4516, 29, -144, -4921, -4631, 3119, 1810] multiplier [1685603841, 1163201757, 1107749529, 2121877771, 1525402796, 1255607003, 1814682537, 1725469361, 1545364094, 1948374566, 2059083494, 1254003595, 1627831975, 1481480897, 1693661437, 1688234726, 2139450136, 1277137984, 1598375298, 1094817123, 1458414096, 1662313931, 1625612764, 1431871764, 1131864219, 1103797399, 1632488592, 1286033126, 1978345322, 1335226216, 1308358642, 1705675464] shift [40, 39, 38, 39, 39, 39, 39, 40, 39, 39, 39, 39, 40, 39, 39, 39, 40, 39, 39, 39, 39, 40, 39, 39, 38, 38, 40, 39, 40, 39, 39, 40] output <zero_point = -6> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 1536, layout = nhcwb16>], ethosu.schedule = #ethosu.schedule<stripe = 24x8x32, block = 2x8x32, micro_block = 2x2x8, staging = <region = 2, addresses = [7680], bytes = 720>>} : (tensor<1x24x8x8xi8>, tensor<32x1x1x8xi8>) -> tensor<1x24x8x32xi8>
      ethosu.yield %14 : tensor<1x24x8x32xi8>
    }
    %4 = ethosu.constant dense_resource<buffer5> : tensor<1x3x3x32xi8>
    %5 = ethosu.view %4 at <0 + [32 by 1, 9 by 32]> : tensor<1x3x3x32xi8> -> tensor<32x3x3x1xi8>
    %6 = ethosu.cascade bottom_up -> tensor<1x24x8x32xi8> {
      %14 = ethosu.depthwise_conv2d %3 as <zero_point = -6>, %5 pad [1, 1, 1, 1] bias [-4765, 2125, -1427, 3000, 4764, -5943, -2488, 1156, 178, 1799, 5138, -3556, 100, -5042, -424, -719, -5915, -2485, 3974, 233, -631, -448, 3313, -4949, 485, -5242, 3570, -1272, -2969, -1576, 1975, 4522] multiplier [1514749566, 1502481163, 1452479354, 1356380527, 1557590968, 1188512119, 1934035676, 1571969093, 1341613981, 1953640029, 1369947282, 1267028192, 1086676094, 1583870653, 1569963051, 1675373258, 1688921345, 1366614283, 1211006249, 1952040776, 1815863560, 1618381364, 1109741214, 1318794359, 1814612782, 1634448170, 1348783120, 1193277360, 1139264571, 1439419253, 1983258635, 1411406726] shift [38, 39, 38, 39, 38, 38, 39, 39, 39, 39, 38, 38, 38, 39, 38, 39, 39, 38, 38, 39, 39, 38, 38, 39, 39, 38, 39, 38, 39, 38, 39, 38] output <zero_point = 3> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 3328, layout = nhcwb16>], ethosu.schedule = #ethosu.schedule<stripe = 6x8x32, block = 1x8x16, micro_block = 1x2x16, staging = <region = 2, addresses = [9472], bytes = 688>>} : (tensor<1x24x8x32xi8>, tensor<32x3x3x1xi8>) -> tensor<1x24x8x32xi8>
      ethosu.yield %14 : tensor<1x24x8x32xi8>
    }
    %7 = ethosu.constant dense_resource<buffer7> : tensor<8x1x1x32xi8>
    %8 = ethosu.cascade -> tensor<1x24x8x8xi8> {
      %14 = ethosu.conv2d %6 as <zero_point = 3>, %7 bias [6258, 365, 2444, -3284, 9672, 8369, -696, 6985] multiplier [1295300014, 1361736662, 1204679569, 1859260689, 2137188511, 1188588299, 1995485681, 1197125162] shift [38, 39, 39, 39, 40, 39, 39, 38] output <zero_point = 5> {ethosu.schedule = #ethosu.schedule<stripe = 24x8x8, block = 12x8x16, micro_block = 2x2x8, staging = <region = 2, addresses = [10160], bytes = 464>>} : (tensor<1x24x8x32xi8>, tensor<8x1x1x32xi8>) -> tensor<1x24x8x8xi8>
      %15 = ethosu.scaled_add add %1 as <zero_point = -128> times <factor = 1048576, multiplier = 2064391772, shift = 33, rounding = tfl>, %14 as <zero_point = 5> times <factor = 524288> scale <1936457235, 50> output <zero_point = -15> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 1536>], ethosu.chained} : (tensor<1x24x8x8xi8>, tensor<1x24x8x8xi8>) -> tensor<1x24x8x8xi8>
      ethosu.yield %15 : tensor<1x24x8x8xi8>
    }
    %9 = ethosu.cascade -> tensor<1x12x4x8xi8> {
      %14 = ethosu.pooling max %8 kernel [2, 2] stride [2, 2] {ethosu.schedule = #ethosu.schedule<stripe = 12x4x8, block = 1x4x16, micro_block = 1x2x16>} : (tensor<1x24x8x8xi8>) -> tensor<1x12x4x8xi8>
      ethosu.yield %14 : tensor<1x12x4x8xi8>
    }
    %10 = ethosu.cascade -> tensor<1x12x4x8xi8> {
      %14 = ethosu.identity %9 output <activation = table, table = dense<"0xDADADBDBDBDBDBDCDCDCDCDCDDDDDDDDDDDEDEDEDEDEDFDFDFDFDFE0E0E0E0E0E1E1E1E1E1E2E2E2E2E2E3E3E3E3E3E4E4E4E4E4E5E5E5E5E5E6E6E6E6E6E7E7E7E7E7E8E8E8E8E8E9E9E9E9E9EAEAEAEAEAEBEBEBEBEBECECECECECEDEDEDEDEDEEEEEEEEEEEFEFEFEFEFF0F0F0F0F0F1F1F2F3F4F5F6F7F8F9FAFBFCFDFEFF000102030405060708090A0B0C0D0E0F101112131415161718191A1B1C1D1E1F202122232425262728292A2B2C2D2E2F303132333435363738393A3B3C3D3E3F404142434445464748494A4B4C4D4E4F505152535455565758595A5B5C5D5E5F606162636465666768696A6B6C6D6E6F707172737475767778797A7B7C7D7E7F"> : tensor<256xi8>> {ethosu.schedule = #ethosu.schedule<stripe = 12x4x8, block = 12x4x16, micro_block = 2x2x8>} : (tensor<1x12x4x8xi8>) -> tensor<1x12x4x8xi8>
      ethosu.yield %14 : tensor<1x12x4x8xi8>
    }
    %11 = ethosu.assemble %9 at <0 + [48 by 16, 8 by 1]>, %10 at <8 + [48 by 16, 8 by 1]> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 0>]} : (tensor<1x12x4x8xi8>, tensor<1x12x4x8xi8>) -> tensor<1x12x4x16xi8>
    %12 = ethosu.cascade -> tensor<1x1x1x16xi8> {
      %14 = ethosu.pooling sum %11 as <zero_point = -15> kernel [12, 4] scale <1202272078, 35> output <zero_point = -40> {ethosu.buffers = [#ethosu.buffer<address = 0>], ethosu.schedule = #ethosu.schedule<stripe = 1x1x16, block = 1x2x16, micro_block = 1x2x16>} : (tensor<1x12x4x16xi8>) -> tensor<1x1x1x16xi8>
      ethosu.yield %14 : tensor<1x1x1x16xi8>
    }
    %13 = ethosu.view %12 : tensor<1x1x1x16xi8> -> tensor<1x16xi8>
    return %13 : tensor<1x16xi8>
  }
  func.func private @main_npu1(%arg0: tensor<1x16xi8> {ethosu.buffer = #ethosu.buffer<address = 16>}) -> tensor<1x5xi8> attributes {ethosu.npu} {
    %0 = ethosu.view %arg0 : tensor<1x16xi8> -> tensor<1x1x1x16xi8>
    %1 = ethosu.constant dense_resource<buffer10> : tensor<5x16xi8>
    %2 = ethosu.view %1 : tensor<5x16xi8> -> tensor<5x1x1x16xi8>
    %3 = ethosu.cascade -> tensor<1x1x1x5xi8> {
      %30 = ethosu.conv2d %0, %2 bias [-2954, 1279, 6423, -3240, 4582] multiplier [1372435140] shift [39] {ethosu.buffers = [#ethosu.buffer<region = 2, address = 0>], ethosu.schedule = #ethosu.schedule<stripe = 1x1x5, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x16xi8>, tensor<5x1x1x16xi8>) -> tensor<1x1x1x5xi8>
      ethosu.yield %30 : tensor<1x1x1x5xi8>
    }
    %4 = ethosu.view %3 : tensor<1x1x1x5xi8> -> tensor<1x1x5x1xi8>
    %5 = ethosu.cascade -> tensor<1x1x1x1xi8> {
      %30 = ethosu.pooling max %4 kernel [1, 5] {ethosu.buffers = [#ethosu.buffer<region = 2, address = 16>], ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 1x2x16, micro_block = 1x2x16>} : (tensor<1x1x5x1xi8>) -> tensor<1x1x1x1xi8>
      ethosu.yield %30 : tensor<1x1x1x1xi8>
    }
    %6 = ethosu.cascade -> tensor<1x1x1x5xi32> {
      %30 = ethosu.binary_elementwise sub %3, %5 output <zero_point = 127, activation = table, table = dense<"0x5CD62D0632C04006EAE353066B426706FFDB7A0695B18E06E3C3A206A413B7068FA1CB06686EE006EB7AF506DCC70A07015620072026360703394C07778F62074B2A79074F0A90075930A7073C9DBE07D251D607F74EEE078695060860261F08AB023808CB2A5108F09F6A0805638408F8749E08B8D6B8083989D308738DEE085FE40909FA8E2509458E410941E35D09F78E7A096E929709B4EEB409D9A4D209EBB5F00907230F0A43ED2D0ABB154D0A8D9D6C0A36868C0A32D0AC0A097DCD0AE88DEE0A0104100B87E0310BB424540BC5D1760BF9E8990B976BBD0BE65AE10B30B8050CCC842A0C0CC24F0C4771750CDC939B0C2A2BC20C9638E90C89BD100D6EBB380DB833610D4D288A0DCB99B30D2C8ADD0DF1FA070EA3ED320ECC635E0EFC5E8A0ECFE0B60EDEEAE30ECA7E110F389E3F0FD34A6E0F4C869D0F5852CD0FB1B0FD0F17A32E104D2B60101F4B92105B04C510D458F810644A2C117DDB6011E30C96112AE1CB113C5A0212107A3912A2427112F6B5A91215D6E2120FA51C13FC245713F85792132940CE13B9DF0A14D8384814BF4D8614AB20C514E3B30415AB094515622486155906C815F1B10A164D2A4E166D7092169687D71643721D17F932641745CCAB17BB40F417FA923D18A7C5871872DBD21810D71E1943BB6B19C98AB9198348081A41F7571AE599A81A5833FA1A8CC64C1B7C56A01B2BE6F41BA5784A1CF111A11C56B3F81C0861511D361EAB1D1BEE051EFED3611E2ED3BE1EFFEE1C1FE82A7C1F528ADC1FB9103E20A4C1A020A4A0042156B1692162F7CF217A7637225A32A022CA2E0A239E6F7523B3F8E123F1CD4F2485F4BE24116E2F25F13FA1254F6E142647FD88260DF1FE26E14D76271318EF27005469281306E528C63262299EDEE029300E612A20C6E22A1E0B662BE7E1EA2B4A4F712C2058F92C4501832DC84F0E2EA0489B2E71F2292F544FBA2F34664C30553CE03007D77531AF3B0D32C46FA632CC784133635CDE3333207D34FAC91D35875FC035BCE664367D650B37EDE1B33712625E3818EC0A393686B939BC366A3A06041D3B84F4D13BBF10893C5E5B423D4DDDFD3D4A9DBB3E27A27B3FD1F23D404A960241AB93C94115F29242EFB85E4387EF2C44529DFD44DDC9D045C87CA646D1BD7E47C49459488E0937492A24174AAFECF94A4A6BDF4B3EA8C74C7EAEB24D6E81A04E852C914F55B88450CA2D7B51B49574520FF97053F8607054AAD672557C637856E410815771E88C58D6F39B59DE3CAE5A76CDC35BA3AFDC5C8FEDF85D7891185FC3A53B60D234626172498C629AF1B963A031EB643D1820668CB05867CF0595686A23D569EA14196B00E6606C85A2AC6D7456FC6EF10D507046D5A771E0B8037357C563744407C875C58B3077C05F9D7863900E7A002B847B0D3DFE7C28D47C7EFFFFFF7F"> : tensor<256xi32>> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 10720>], ethosu.schedule = #ethosu.schedule<stripe = 1x1x5, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x5xi8>, tensor<1x1x1x1xi8>) -> tensor<1x1x1x5xi32>
      ethosu.yield %30 : tensor<1x1x1x5xi32>
    }
    %7 = ethosu.constant dense<12> : tensor<1x1x1x1xi32>
    %8 = ethosu.cascade -> tensor<1x1x1x5xi32> {
      %30 = ethosu.binary_elementwise shr %6, %7 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 0>], ethosu.schedule = #ethosu.schedule<stripe = 1x1x5, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x5xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x5xi32>
      ethosu.yield %30 : tensor<1x1x1x5xi32>
    }
    %9 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.pooling channel_sum %8 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 10704>], ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x5xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %30 : tensor<1x1x1x1xi32>
    }
    %10 = ethosu.constant dense<1> : tensor<1x1x1x1xi32>
    %11 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.unary_elementwise clz %9 output <rounding = natural> {ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %31 = ethosu.binary_elementwise shl %10, %30 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 0>], ethosu.chained} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %31 : tensor<1x1x1x1xi32>
    }
    %12 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise mul %9, %11 scale <1, 1> output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 10704>], ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %30 : tensor<1x1x1x1xi32>
    }
    %13 = ethosu.constant dense<-1010580540> : tensor<1x1x1x1xi32>
    %14 = ethosu.constant dense<1515870810> : tensor<1x1x1x1xi32>
    %15 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise mul %12, %13 scale <1, 31> output <rounding = natural> {ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %31 = ethosu.binary_elementwise add %30, %14 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 16>], ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %31 : tensor<1x1x1x1xi32>
    }
    %16 = ethosu.constant dense<536870912> : tensor<1x1x1x1xi32>
    %17 = ethosu.constant dense<4> : tensor<1x1x1x1xi32>
    %18 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise mul %15, %12 scale <1, 31> output <rounding = natural> {ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %31 = ethosu.binary_elementwise sub %16, %30 output <rounding = natural> {ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %32 = ethosu.binary_elementwise mul %15, %31 scale <1, 31> output <rounding = natural> {ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %33 = ethosu.binary_elementwise mul %32, %17 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 32>], ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %33 : tensor<1x1x1x1xi32>
    }
    %19 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise add %15, %18 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 16>], ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %30 : tensor<1x1x1x1xi32>
    }
    %20 = ethosu.constant dense<536870912> : tensor<1x1x1x1xi32>
    %21 = ethosu.constant dense<4> : tensor<1x1x1x1xi32>
    %22 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise mul %19, %12 scale <1, 31> output <rounding = natural> {ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %31 = ethosu.binary_elementwise sub %20, %30 output <rounding = natural> {ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %32 = ethosu.binary_elementwise mul %19, %31 scale <1, 31> output <rounding = natural> {ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %33 = ethosu.binary_elementwise mul %32, %21 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 32>], ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %33 : tensor<1x1x1x1xi32>
    }
    %23 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise add %19, %22 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 16>], ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %30 : tensor<1x1x1x1xi32>
    }
    %24 = ethosu.constant dense<536870912> : tensor<1x1x1x1xi32>
    %25 = ethosu.constant dense<4> : tensor<1x1x1x1xi32>
    %26 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise mul %23, %12 scale <1, 31> output <rounding = natural> {ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %31 = ethosu.binary_elementwise sub %24, %30 output <rounding = natural> {ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %32 = ethosu.binary_elementwise mul %23, %31 scale <1, 31> output <rounding = natural> {ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      %33 = ethosu.binary_elementwise mul %32, %25 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 10704>], ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %33 : tensor<1x1x1x1xi32>
    }
    %27 = ethosu.cascade -> tensor<1x1x1x1xi32> {
      %30 = ethosu.binary_elementwise add %23, %26 output <rounding = natural> {ethosu.buffers = [#ethosu.buffer<region = 2, address = 16>], ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x1, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x1xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x1xi32>
      ethosu.yield %30 : tensor<1x1x1x1xi32>
    }
    %28 = ethosu.cascade -> tensor<1x1x1x5xi8> {
      %30 = ethosu.binary_elementwise mul %6, %27 scale <1, 30> output <rounding = natural> {ethosu.no_overflow, ethosu.schedule = #ethosu.schedule<stripe = 1x1x5, block = 2x2x16, micro_block = 2x2x8>} : (tensor<1x1x1x5xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x5xi32>
      %31 = ethosu.binary_elementwise mul %30, %11 scale <1, 35> output <zero_point = -128, rounding = natural> {ethosu.buffers = [#ethosu.buffer<address = 0>], ethosu.chained, ethosu.no_overflow} : (tensor<1x1x1x5xi32>, tensor<1x1x1x1xi32>) -> tensor<1x1x1x5xi8>
      ethosu.yield %31 : tensor<1x1x1x5xi8>
    }
    %29 = ethosu.view %28 : tensor<1x1x1x5xi8> -> tensor<1x5xi8>
    return %29 : tensor<1x5xi8>
  }
}

{-#
  dialect_resources: {
    builtin: {
      buffer1: "0x0100000003C3515EB155D3F16F0D3F995817E0513E54C9BCF0DD05D34E73A051781895924D9EBEA7A1FF6830EE825927DF58B3E8C36D0E957160E758F98189EFFFA4E21AE2AF1CF64E14BA32D8BA09695A0110C49A347643C0532AC0574A88C6394158092ABC18FCB33C7B2C81E273F450AE67498D5368CC50BE46D3CC4DBA5695D650EC54F89C01A121D2A5B58AF4EF33004E82A7C4E66C8F5BDE5F9DD493DCCF73A74E9B429F9623199A43B1264FD0DE46BBB877647994FCCDD3C341D15FE7ED3F556661AE826F77EC9464D8CA67676F43B63CE6314144707D4D95",
      buffer3: "0x01000000EE49BBDFC90E636A29A402F1A5FC5CD484796F0162A09F3D89560E7E221FFC863BF451C28FE21811A2C0713B50E12054E1F3311882122615A0F4E7B2E7B942BFC4B7D769CE1707D693E5258EB48E1B3E4B4E5372A87138A807888A89A35F9E51C513D217FCC60BD8D38763F937586D2F2119FD540F9A936CFE78AEBA7AB960EDC1F214E735273836190AFF426956DECB85524D8A544B881FE3F11724B89A5142A6970D4A644755F1A102C14A930BD9EA797E86B0D7A6E589F667CBAD2484A4613BBDF67B27CB399FDE90D49B4ADBEAC303811DFCB753568895CD733B2695B74B49D65182F29825028BA9FBEF7854861FE4F3413EC6B08828EC326C035221756D",
      buffer5: "0x01000000916757841AE290E3C8CDEBD244AFC31DAE48B32DFF5A425973F5113D5425700C19B06D51028E053C052FA99B96A93770894303D77C3EE1443641E301D7A02DAD4D4EB4842E6AD0158622F17A3062EF292A293177F471258BDEFF790539B984525FD9572D5E40F97E935F3906E8CCEEDAB0A17ECBF665B3DD03765E8E2EA1604C68476A47592A47771257240C085DDBA4492F953562768C25E9A5F7E445572AA9C91D6371683EF67F2176721613FA5D1A89C79C2265B6EFB3FED2F165CB5FF815782F7C89A1F00BF20270A525C25FCA51ABAD4AD35E9923437B7179B7BB0A20F4C4A0107CF81111CC750D599AD2D18BE829B2E5F521E8EBE4A627AEC2CBDE49C1D3C57EBF48A16736F99CF9448A101EC5631C98BE04F9551850E5345CE591C231",
      buffer7: "0x01000000C2773AC48B8E76024C4B1C6620FEDC23CBFB381CA5DB57B6090320C12ACC674F8497067898DE9E3D78EB86BE97935ACE1E3597D071CD07D078E195832BC89DC6A51EC089D731D568C573B33DA921E80ACDE7923A9B82FC43BFD0A07C52B1B9314FDECED58D31F045C54489FA8C64B6BA491CD70D2A39D03DBFE663A3758BC3EB4AD4D1E7CD6233881EF619314E2C82896720FFD26BA85542FFB0EE2152DE4B84A34183ECD793DF498C634B646D1F0BE6DAA0A6B69270FCE084EB146284385403CE68FF89418E605C9081A57B4CBAA3A0C771EAD72949FEFB00B7A4FA4A9A171873950DAC3DD4B63D10FCCE0C9DB97D9F7349C55A25BE4C60B553C69A61DFF02A",
      buffer10: "0x010000000926108B34B15C3A606B4FF234D2BD930649886E8273C3D10A29080A14257AAA4C87E7D3D8400A11FB24E9DA4DB83A02D2C2B15F2FC846A10DAA519928C51182D132F82A27E7678303BA93CED60C3E89"
    }
  }
#-}

