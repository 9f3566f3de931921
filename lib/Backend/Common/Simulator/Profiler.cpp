//===- Profiler.cpp - Plays commands against the clock --------------------===//
//
// SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
//
//===----------------------------------------------------------------------===//

#include "Profiler.h"

#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

#include <cmath>

using namespace llvm;
using namespace ethosu;
using namespace ethosu::sim;

/// The unit that `cost` keeps busy for longest, and for how long.
static std::pair<Cause, int64_t> getBottleneck(const hw::Cost &cost) {
  const std::pair<Cause, int64_t> units[] = {
      {Cause::MacArray, cost.macCycles},
      {Cause::OutputUnit, cost.outputCycles},
      {Cause::Port0, cost.ports[0].cycles},
      {Cause::Port1, cost.ports[1].cycles}};
  return *max_element(units, less_second());
}

/// How much of `next` can be done before `previous` ends. BLOCKDEP lets that
/// many of its jobs start while as many blocks are unwritten, and only units
/// that would be idle can take them.
static int64_t getOverlap(const hw::Cost &previous, const hw::Cost &next,
                          unsigned blockDependency) {
  return std::min(
      {blockDependency * next.cycles / next.numJobs,
       blockDependency * previous.cycles / previous.numBlocks,
       previous.drainCycles + next.fillCycles,
       next.cycles - next.fixedCycles - getBottleneck(next).second});
}

/// Shares each port fairly: a task that asks for less than an equal part gets
/// all of it, and the others divide what is left.
void Profiler::sharePorts(ArrayRef<Task *> running) {
  SmallVector<Task *, 3> tasks(running);
  for (Task *task : tasks)
    task->speed = 1;
  // Port 1 is the slow one, and what it holds up asks less of port 0.
  for (unsigned port : {1, 0}) {
    auto getAsked = [&](const Task *task) {
      return task->demand[port] * task->speed;
    };
    sort(tasks, [&](Task *a, Task *b) { return getAsked(a) < getAsked(b); });
    double free = 1;
    for (auto [i, task] : enumerate(tasks)) {
      if (double part = free / (tasks.size() - i); getAsked(task) > part) {
        task->speed = part / task->demand[port];
        task->slowPort = port;
      }
      free -= getAsked(task);
    }
  }
}

void Profiler::finishOneTask() {
  SmallVector<Queue *, 3> queues;
  SmallVector<Task *, 3> tasks;
  for (Queue *queue : {&kernels, &copies, &reader}) {
    if (queue->empty())
      continue;
    queues.push_back(queue);
    tasks.push_back(&queue->front());
  }
  sharePorts(tasks);
  auto getTimeLeft = [](Queue *queue) {
    return queue->front().remaining / queue->front().speed;
  };
  Queue &first = **min_element(queues, [&](Queue *a, Queue *b) {
    return getTimeLeft(a) < getTimeLeft(b);
  });
  double elapsed = getTimeLeft(&first);
  now += elapsed;
  for (Task *task : tasks)
    task->remaining = std::max(0.0, task->remaining - elapsed * task->speed);

  const Task &charged = *tasks.front();
  auto charge = [&](Cause cause, double share) {
    charges[charged.command][unsigned(cause)] += elapsed * share;
  };
  charge(charged.cause, charged.speed * charged.causeShare);
  charge(Cause::Pipeline, charged.speed * (1 - charged.causeShare));
  charge(charged.slowPort ? Cause::Port1 : Cause::Port0, 1 - charged.speed);

  result.commands[first.front().command].end = std::llround(now);
  first.pop_front();
  if (!first.empty())
    result.commands[first.front().command].start = std::llround(now);
}

void Profiler::drain(const Queue &queue, size_t size) {
  while (queue.size() > size)
    finishOneTask();
}

void Profiler::stall(size_t command, const Queue &queue, size_t size) {
  drain(queue, size);
  result.commands[command].end = std::llround(now);
}

void Profiler::enqueue(Queue &queue, const Task &task, const hw::Cost &cost) {
  result.commands[task.command].start = std::llround(now);
  result.addTraffic(cost.ports);
  queue.push_back(task);
}

void Profiler::issueKernel(size_t command, const hw::Cost &cost,
                           unsigned blockDependency) {
  drain(kernels, npu.kernelOperations - 1);
  result.commands[command].cost = cost;
  double cycles = cost.cycles;
  if (!kernels.empty()) {
    const Task &previous = kernels.back();
    cycles -= std::min<double>(
        previous.remaining, getOverlap(result.commands[previous.command].cost,
                                       cost, blockDependency));
  }
  auto [cause, busyCycles] = getBottleneck(cost);
  enqueue(kernels, Task(command, cost, cycles, cause, busyCycles), cost);
}

void Profiler::issueCopy(size_t command, const hw::Cost &cost) {
  drain(copies, npu.dmas - 1);
  result.commands[command].cost = cost;
  enqueue(copies, Task(command, cost, cost.cycles, Cause::Dma, cost.cycles),
          cost);
}

void Profiler::read(size_t command, size_t numWords) {
  CommandProfile &entry = result.commands[command];
  entry.start = entry.end = std::llround(now);
  wordsRead = numWords;
  int64_t missing = sizeof(uint32_t) * numWords - bytesFetched;
  if (missing <= 0)
    return;
  int64_t bytes = alignTo(missing, npu.beatBytes);
  bytesFetched += bytes;
  hw::Cost cost = npu.estimateFetch(bytes);
  enqueue(reader,
          Task(command, cost, cost.cycles, Cause::CommandFetch, cost.cycles),
          cost);
  drain(reader, 0);
}

Profile Profiler::finish() && {
  read(result.commands.size() - 1, wordsRead + 1);
  drain(kernels, 0);
  drain(copies, 0);
  result.commands.back().end = std::llround(now);

  // Rounding running sums makes the parts add up to the whole.

  double sum = 0;
  auto addRounded = [&](double cycles) {
    int64_t before = std::llround(sum);
    return std::llround(sum += cycles) - before;
  };
  for (auto [entry, parts] : zip_equal(result.commands, charges)) {
    entry.cause = Cause(max_element(parts) - parts.begin());
    for (auto [total, part] : zip_equal(result.cyclesByCause, parts)) {
      int64_t cycles = addRounded(part);
      entry.cycles += cycles;
      total += cycles;
    }
  }
  result.cycles = std::llround(sum);
  return std::move(result);
}
