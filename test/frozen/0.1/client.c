// Calls every function of the C API. Exits with the line of a failed check.

#include <EthosU-c/Compiler.h>
#include <EthosU-c/Model.h>
#include <EthosU-c/Simulator.h>

#include <string.h>

#define CHECK(condition)                                                       \
  if (!(condition))                                                            \
  return __LINE__

static const char graph[] =
    "func.func @main(%x: tensor<4xi32>) -> tensor<4xi32> {"
    "  %y = tosa.abs %x : (tensor<4xi32>) -> tensor<4xi32>"
    "  return %y : tensor<4xi32> }";

int main(void) {
  const char *flags[] = {"--accelerator-config", "ethos-u55-32"};
  EthosUCompilation *compilation =
      ethosuCompile((const uint8_t *)graph, strlen(graph), flags, 2);
  CHECK(compilation);
  CHECK(strstr(ethosuCompilationGetSummary(compilation), "CPU operators = 0"));
  CHECK(strstr(ethosuCompilationGetJson(compilation), "\"arena_bytes\""));
  CHECK(!*ethosuCompilationGetHeader(compilation));

  size_t size, count;
  const uint8_t *file = ethosuCompilationGetBytes(compilation, &size);
  EthosUModel *model = ethosuModelCreate(file, size);
  CHECK(model && ethosuModelGetNumCpuOperators(model) == 0);
  const EthosUTensor *tensor = ethosuModelGetInputs(model, &count);
  CHECK(count == 1 && tensor->name && !strcmp(tensor->type, "int32"));
  tensor = ethosuModelGetOutputs(model, &count);
  CHECK(tensor->rank == 1 && tensor->shape[0] == 4 && tensor->size == 16);
  CHECK(tensor->scale == 0 && tensor->zeroPoint == 0);
  int32_t x[] = {-3, 0, 7, -70000}, y[4];
  CHECK(!ethosuModelRun(model, (const void *[]){x}, (void *[]){y}));
  CHECK(y[0] == 3 && y[1] == 0 && y[2] == 7 && y[3] == 70000);
  ethosuModelDestroy(model);
  ethosuCompilationDestroy(compilation);

  // A payload that only stops.
  const uint32_t payload[] = {0x31504F43, 0x00100001, 0x00001005, 0x10060000, 5,
                              5,          5,          0x00010002, 0xFFFF0000};
  CHECK(!ethosuProgramCreate((const uint8_t *)payload, 3));
  CHECK(*ethosuGetLastError());
  EthosUProgram *program =
      ethosuProgramCreate((const uint8_t *)payload, sizeof payload);
  EthosURegion region = {(uint8_t *)x, NULL, sizeof x};
  CHECK(program && !ethosuProgramRun(program, &region, 1));
  ethosuProgramDestroy(program);
  return 0;
}
