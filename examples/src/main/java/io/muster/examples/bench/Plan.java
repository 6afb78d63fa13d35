package io.muster.examples.bench;

import io.muster.examples.cli.Arguments;
import io.muster.examples.cli.UsageException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/** What the command line asks the benchmark to do. */
record Plan(
    List<Case> cases,
    List<RecoveryBench.Way> recoveries,
    int kills,
    List<Integer> checkpointSizes,
    Path folder,
    long measureNanos,
    long maxWarmUpNanos,
    Optional<Path> csv,
    Optional<Path> svg) {

  static final String USAGE =
      """
      Usage: muster bench [launcher options] [--only LIST] [--sizes LIST] [--time T] [--warmup T]
                          [--kills N] [--csv FILE] [--svg FILE] [--dir DIR]
        --only LIST   benchmarks or groups; NAME:SIZE runs one size (all but the last three)
        --sizes LIST  bytes in a message, or in one rank's block (8,1KiB,64KiB,4MiB)
        --time T      measured for each case (200ms)
        --warmup T    most warm-up for each case, which ends once the JIT is quiet; 0 for none (2s)
        --kills N     ranks killed for each way to recover (3)
        --csv FILE    write the figures
        --svg FILE    plot them
        --dir DIR     where checkpoint writes; all hosts must share it (.)

      Groups and their benchmarks:
        messages     roundtrip, roundtrip-array (into a new array), roundtrip-object (in a record),
                     bandwidth, rate (8 B, one way), pending and unexpected (an 8 B round trip
                     beside 10,000 receives or messages on other tags)
        collectives  barrier, allreduce-scalar, allreduce, broadcast, reduce, gather, scatter,
                     allgather, alltoall, reduce-scatter, scan, exclusive-scan
        windows      get, put, accumulate, fetch-and-op, lock
        tasks        task (a remote round trip), reduction-barrier (one generation)
        grids        halo, write, write-interleaved (a cube of that size on each rank; only if named)
        checkpoint   the stall and the time to the disk, beside a plain copy and write (256MiB)
        recovery     repair, shrink (from a kill to the first barrier after it; needs -n 4),
                     shrink-asleep (with every survivor asleep at the kill; only if named)

      Example: muster bench --link tcp --only roundtrip,allreduce:8MiB --svg tcp.svg
      """;

  /**
   * A benchmark at one size.
   *
   * @param bytes 0 if the benchmark has no size
   */
  record Case(Benchmark benchmark, int bytes) {
    String label() {
      return benchmark.name() + (bytes == 0 ? "" : " " + Units.size(bytes));
    }
  }

  static Plan parse(Arguments arguments) {
    List<Integer> sizes =
        list(arguments, "--sizes", "8,1KiB,64KiB,4MiB").stream().map(Units::parseBytes).toList();
    Set<Case> cases = new LinkedHashSet<>();
    List<Integer> checkpointSizes = new ArrayList<>();
    Set<RecoveryBench.Way> recoveries = EnumSet.noneOf(RecoveryBench.Way.class);
    for (String choice : list(arguments, "--only", "messages,collectives,windows,tasks")) {
      List<RecoveryBench.Way> ways =
          EnumSet.allOf(RecoveryBench.Way.class).stream()
              .filter(
                  way ->
                      choice.equals(way.label())
                          || (choice.equals("recovery") && way != RecoveryBench.Way.SHRINK_ASLEEP))
              .toList();
      recoveries.addAll(ways);
      if (choice.equals("checkpoint") || choice.startsWith("checkpoint:")) {
        checkpointSizes.add(
            Units.parseBytes(choice.contains(":") ? choice.split(":", 2)[1] : "256MiB"));
      } else if (ways.isEmpty()) {
        cases.addAll(select(choice, sizes));
      }
    }
    String warmUp = arguments.text("--warmup").orElse("2s");
    return new Plan(
        List.copyOf(cases),
        List.copyOf(recoveries),
        arguments.integer("--kills", 3, 1, 1000),
        List.copyOf(checkpointSizes),
        Path.of(arguments.text("--dir").orElse(".")),
        Units.parseNanos("--time", arguments.text("--time").orElse("200ms")),
        warmUp.equals("0") ? 0 : Units.parseNanos("--warmup", warmUp),
        arguments.text("--csv").map(Path::of),
        arguments.text("--svg").map(Path::of));
  }

  private static List<String> list(Arguments arguments, String option, String fallback) {
    return List.of(arguments.text(option).orElse(fallback).strip().split("\\s*,\\s*", -1));
  }

  private static List<Case> select(String choice, List<Integer> defaultSizes) {
    String[] parts = choice.split(":", 2);
    List<Integer> sizes = parts.length == 2 ? List.of(Units.parseBytes(parts[1])) : defaultSizes;
    List<Case> cases = new ArrayList<>();
    for (Benchmark benchmark : Benchmark.ALL) {
      if (benchmark.name().equals(parts[0]) && parts.length == 2 && !benchmark.sized()) {
        throw new UsageException(parts[0] + " has no size; write it without ':" + parts[1] + "'");
      }
      if (benchmark.name().equals(parts[0]) || benchmark.group().equals(parts[0])) {
        for (int bytes : benchmark.sized() ? sizes : List.of(0)) {
          cases.add(new Case(benchmark, bytes));
        }
      }
    }
    if (cases.isEmpty()) {
      throw new UsageException("--only names no benchmark or group in '" + choice + "'");
    }
    return cases;
  }
}
