// Compiles a model and simulates it, with no file in between.
// Usage: compile-and-run MODEL [FLAG...]

#include <EthosU-c/Compiler.h>
#include <EthosU-c/Model.h>

#include <stdio.h>
#include <stdlib.h>

static void require(int condition, const char *cause) {
  if (condition)
    return;
  fprintf(stderr, "error: %s\n", cause ? cause : ethosuGetLastError());
  exit(1);
}

static uint8_t *readFile(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  require(file && !fseek(file, 0, SEEK_END), "cannot open the model");
  *size = ftell(file);
  rewind(file);
  uint8_t *bytes = malloc(*size);
  require(bytes && fread(bytes, 1, *size, file) == *size,
          "cannot read the model");
  fclose(file);
  return bytes;
}

/// Gives the model the bytes 0, 1, 2..., and prints those that come out.
static void run(EthosUModel *model) {
  size_t numInputs, numOutputs;
  const EthosUTensor *input = ethosuModelGetInputs(model, &numInputs);
  const EthosUTensor *output = ethosuModelGetOutputs(model, &numOutputs);
  require(numInputs == 1 && numOutputs == 1, "expected one input and output");

  uint8_t *x = malloc(input->size), *y = malloc(output->size);
  for (size_t i = 0; i < input->size; ++i)
    x[i] = i;
  require(!ethosuModelRun(model, (const void *[]){x}, (void *[]){y}), NULL);
  printf("Bytes of the %s output:", output->type);
  for (size_t i = 0; i < output->size; ++i)
    printf(" %02x", y[i]);
  printf("\n");
  free(x);
  free(y);
}

int main(int argc, const char **argv) {
  require(argc > 1, "usage: compile-and-run MODEL [FLAG...]");
  size_t size;
  uint8_t *source = readFile(argv[1], &size);
  EthosUCompilation *compilation =
      ethosuCompile(source, size, argv + 2, argc - 2);
  require(compilation != NULL, NULL);
  free(source);
  fputs(ethosuCompilationGetSummary(compilation), stdout);

  const uint8_t *compiled = ethosuCompilationGetBytes(compilation, &size);
  EthosUModel *model = ethosuModelCreate(compiled, size);
  require(model != NULL, NULL);
  ethosuCompilationDestroy(compilation);

  run(model);
  ethosuModelDestroy(model);
  return 0;
}
