//===- SelfTest.cpp - C that tests a board's NPU --------------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "EthosU/Hardware/Payload.h"
#include "Writer.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;
using namespace ethosu;
using namespace ethosu::csources;

constexpr StringLiteral prologue = R"( *
 * Add this file to a firmware, and once ethosu_init has succeeded, call
 *
 *   int ethosu_self_test(struct ethosu_driver *driver);
 *
 * with the result of ethosu_reserve_driver(). It prints a line for each test,
 * and returns how many failed. If the NPU hangs, the last line names the test.
 *
 * The NPU must reach the constants as region 0 and the arena as region 1. These
 * macros put them in the sections that the firmware has for a model and for its
 * arena, and replace printf. */

#ifndef ETHOSU_SELF_TEST_MODEL_ATTRIBUTE
#define ETHOSU_SELF_TEST_MODEL_ATTRIBUTE
#endif
#ifndef ETHOSU_SELF_TEST_ARENA_ATTRIBUTE
#define ETHOSU_SELF_TEST_ARENA_ATTRIBUTE
#endif
#ifndef ETHOSU_SELF_TEST_PRINTF
#include <stdio.h>
#define ETHOSU_SELF_TEST_PRINTF printf
#endif

#include <ethosu_driver.h>
#include <pmu_ethosu.h>
#include <stddef.h>
#include <stdint.h>

#define CONSTANT __attribute__((aligned(32))) ETHOSU_SELF_TEST_MODEL_ATTRIBUTE

struct bytes {
  const uint8_t *data;
  size_t size;
};

struct test {
  const char *name;
  struct bytes payload, constants, input, output;
  size_t input_offset, output_offset;
  unsigned long estimate;
};
)";

constexpr StringLiteral epilogue = R"(
static uint8_t arena[ARENA_BYTES] __attribute__((aligned(32)))
    ETHOSU_SELF_TEST_ARENA_ATTRIBUTE;

/* Returns whether the test passes, and finishes its line. */
static int run(struct ethosu_driver *driver, const struct test *test) {
  uint64_t bases[] = {(uintptr_t)test->constants.data, (uintptr_t)arena,
                      (uintptr_t)arena};
  const size_t sizes[] = {test->constants.size, sizeof arena, 0};
  size_t i, wrong = 0, first = 0;
  unsigned long cycles;
  int status;

  /* What an earlier test left must not stand in for a result. */
  for (i = 0; i < sizeof arena; ++i)
    arena[i] = (uint8_t)(i * 37 + 11);
  for (i = 0; i < test->input.size; ++i)
    arena[test->input_offset + i] = test->input.data[i];

  ETHOSU_PMU_Enable(driver);
  ETHOSU_PMU_PMCCNTR_CFG_Set_Start_Event(driver, ETHOSU_PMU_NPU_ACTIVE);
  ETHOSU_PMU_PMCCNTR_CFG_Set_Stop_Event(driver, ETHOSU_PMU_NPU_IDLE);
  ETHOSU_PMU_CYCCNT_Reset(driver);
  ETHOSU_PMU_CNTR_Enable(driver, ETHOSU_PMU_CCNT_Msk);
  status = ethosu_invoke_v3(driver, test->payload.data, (int)test->payload.size,
                            bases, sizes, 3, NULL);
  cycles = (unsigned long)ETHOSU_PMU_Get_CCNTR(driver);
  ETHOSU_PMU_Disable(driver);
  if (status != 0) {
    ETHOSU_SELF_TEST_PRINTF("FAILED: the driver returned %d\n", status);
    return 0;
  }

  for (i = test->output.size; i-- > 0;) {
    if (arena[test->output_offset + i] != test->output.data[i]) {
      ++wrong;
      first = i;
    }
  }
  if (wrong != 0)
    ETHOSU_SELF_TEST_PRINTF(
        "FAILED: %lu of %lu bytes differ; byte %lu is %u, not %u\n",
        (unsigned long)wrong, (unsigned long)test->output.size,
        (unsigned long)first, arena[test->output_offset + first],
        test->output.data[first]);
  else
    ETHOSU_SELF_TEST_PRINTF("ok %8lu cycles, estimated %lu\n", cycles,
                            test->estimate);
  return wrong == 0;
}

#ifdef __cplusplus
extern "C"
#endif
int ethosu_self_test(struct ethosu_driver *driver);

int ethosu_self_test(struct ethosu_driver *driver) {
  const int count = (int)(sizeof tests / sizeof tests[0]);
  int i, failed = 0;
  for (i = 0; i < count; ++i) {
    ETHOSU_SELF_TEST_PRINTF("%-28s ", tests[i].name);
    failed += !run(driver, &tests[i]);
  }
  ETHOSU_SELF_TEST_PRINTF("%d of %d tests failed on " NPU "\n", failed, count);
  return failed;
}
)";

std::string ethosu::exportSelfTest(ArrayRef<SelfTestCase> cases,
                                   const hw::System &system) {
  std::string text, table;
  raw_string_ostream os(text), rows(table);
  os << mark
     << formatv(
            ": a self-test of an {0}.\n * Its estimates are for {1}, {2}.\n",
            system.target->getName(), inComment(system.config.name),
            inComment(system.mode.name))
     << prologue;
  int64_t arenaBytes = 0;
  for (auto [index, own] : enumerate(cases)) {
    auto model = cantFail(tflite::CompiledModel::read(own.file));
    const tflite::CompiledGraph &graph = model.graphs.front();
    const tflite::CompiledOperator &op = graph.operators.front();
    arenaBytes = std::max(arenaBytes, model.getPlannedBytes());
    rows << formatv("    {{\"{0}\",\n     ", own.name);
    for (auto [role, bytes] :
         {std::pair("payload", op.payloadBytes),
          {"constants", graph.tensors[op.inputs[hw::constantRegion]].data},
          {"input", arrayRefFromStringRef(own.vector.inputs.front())},
          {"output", arrayRefFromStringRef(own.vector.outputs.front())}}) {
      os << formatv("\nstatic const uint8_t {0}{1}[] CONSTANT = {{", role,
                    index);
      // C has no empty arrays.
      writeBytes(os, bytes.empty() ? arrayRefFromStringRef({"", 1}) : bytes);
      rows << formatv("{{{0}{1}, {2}}, ", role, index, bytes.size());
    }
    rows << formatv(
        "{0}, {1}, {2}},\n", *graph.tensors[graph.inputs.front()].offset,
        *graph.tensors[graph.outputs.front()].offset, own.estimatedCycles);
  }
  os << formatv("\n#define NPU \"{0}\"\n#define ARENA_BYTES {1}\n\n"
                "static const struct test tests[] = {{\n{2}};\n",
                system.target->getName(),
                alignTo(arenaBytes, hw::cacheLineBytes), table)
     << epilogue;
  return text;
}
