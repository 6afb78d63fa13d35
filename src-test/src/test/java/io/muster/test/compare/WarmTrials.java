package io.muster.test.compare;

import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Single calls, once warm unless said. Each method runs one pair of a group: Muster, then the other
 * side.
 */
final class WarmTrials {
  private static final String MICROS = "us";

  /** One C2 compilation can hold a core for half a second, and shows only when it ends. */
  private static final Timing WARM = new Timing(1000, 3000);

  /**
   * Six cases end within five seconds of the command. The first 0.1 s of each sizes its batches.
   */
  private static final Timing COLD = new Timing(400, 100);

  private record Timing(int measureMillis, int maxWarmUpMillis) {}

  /** Single pairs differ by about this much, so a smaller growth could not be told from none. */
  private static final double NO_GROWTH = 1.15;

  private final MusterCommand muster;
  private final OpenMpi mpi;
  private final Scoreboard board;

  WarmTrials(MusterCommand muster, OpenMpi mpi, Scoreboard board) {
    this.muster = muster;
    this.mpi = mpi;
    this.board = board;
  }

  void sharedMemory() throws IOException, InterruptedException {
    besideTwin(basics("shared memory: "), 2, "auto", OpenMpi.SHARED_MEMORY);
  }

  /** On one host, links are plain unless told otherwise. Between hosts, TLS is the default. */
  void tcp() throws IOException, InterruptedException {
    Map<String, Target> plain = basics("TCP: ", 1.0);
    Map<String, Target> encrypted = basics("TCP under TLS: ", Target.NONE);
    List<String> cases = List.copyOf(plain.keySet());
    Figures without = bench(cases, "-n", "2", "--link", "tcp");
    Figures with = bench(cases, "-n", "2", "--link", "tcp", "--set", "muster.encrypt=on");
    Figures theirs = twin(cases, WARM, 2, "self,tcp");
    record(plain, without, theirs);
    record(encrypted, with, theirs);
  }

  /** The same cases, one after another from a job's start. */
  void early() throws IOException, InterruptedException {
    besideTwin(basics("early, shared memory: "), COLD, 2, OpenMpi.SHARED_MEMORY);
    besideTwin(basics("early, TCP: "), COLD, 2, "self,tcp", "--link", "tcp");
  }

  private static Map<String, Target> basics(String where) {
    return basics(where, 1.0);
  }

  private static Map<String, Target> basics(String where, double limit) {
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("roundtrip:8", micros(where + "round trip, 8 B", limit));
    targets.put("roundtrip:65536", micros(where + "round trip, 64 KiB", limit));
    targets.put("roundtrip:4194304", micros(where + "round trip, 4 MiB", limit));
    targets.put("barrier", micros(where + "barrier", limit));
    targets.put("allreduce:8", micros(where + "allreduce, 8 B", limit));
    targets.put("allreduce:8388608", micros(where + "allreduce, 8 MiB", limit));
    return targets;
  }

  void inOneJvm() throws IOException, InterruptedException {
    besideTwin(basics("in one JVM: "), WARM, 2, OpenMpi.SHARED_MEMORY, "--ranks-per-jvm", "2");
  }

  void objects() throws IOException, InterruptedException {
    String array = "roundtrip-array:67108864";
    String object = "roundtrip-object:67108864";
    Figures ours = bench(List.of(array, object), "-n", "2");
    board.add(
        Target.ratio("round trip, 64 MiB of doubles in a record", MICROS, "by receiveArray", 1.5),
        ours.medianMicros(object),
        ours.medianMicros(array));
  }

  void windows() throws IOException, InterruptedException {
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("get:8", micros("TCP: get, 8 B", 1.5));
    targets.put("get:65536", micros("TCP: get, 64 KiB", 1.5));
    targets.put("put:8", micros("TCP: put, 8 B", 1.5));
    targets.put("put:65536", micros("TCP: put, 64 KiB", 1.5));
    targets.put("accumulate:8", micros("TCP: accumulate, 8 B", 1.5));
    targets.put("fetch-and-op", micros("TCP: fetchAndOp", 1.5));
    besideTwin(targets, 2, "tcp", "self,tcp");
  }

  /** Twice as many ranks as cores: four on a machine with two. */
  void oversubscribed() throws IOException, InterruptedException {
    int cores = Runtime.getRuntime().availableProcessors();
    String where = 2 * cores + " ranks on " + cores + " cores: ";
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("barrier", micros(where + "barrier", 2));
    targets.put("allreduce:8", micros(where + "allreduce, 8 B", 2));
    besideTwin(targets, 2 * cores, "auto", OpenMpi.SHARED_MEMORY);
  }

  /** A block of 256 KiB is 32 doubles along each edge, and one of 16 MiB is 128. */
  void halos() throws IOException, InterruptedException {
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("halo:262144", micros("3-D halo, 32³ a rank", 1.0));
    targets.put("halo:16777216", micros("3-D halo, 128³ a rank", 1.0));
    besideTwin(targets, 2, "auto", OpenMpi.SHARED_MEMORY);
  }

  /** Muster's file is on the disk when the call returns, so the twin's is timed both ways. */
  void files() throws IOException, InterruptedException {
    String slabs = "write:134217728";
    String rows = "write-interleaved:134217728";
    String unsynced = "write-unsynced:134217728";
    Figures ours = bench(List.of(slabs, rows), "-n", "2", "-J-Xmx1g");
    Figures theirs = twin(List.of(slabs, rows, unsynced), WARM, 2, OpenMpi.SHARED_MEMORY);
    board.add(
        micros("write 256 MiB in two slabs", 1.0),
        ours.medianMicros(slabs),
        theirs.medianMicros(slabs));
    board.add(
        micros("write 256 MiB in alternating rows", 1.0),
        ours.medianMicros(rows),
        theirs.medianMicros(rows));
    board.add(
        Target.ratio("write 256 MiB in two slabs", MICROS, "Open MPI, not synced", Target.NONE),
        ours.medianMicros(slabs),
        theirs.medianMicros(unsynced));
  }

  void pekko() throws IOException, InterruptedException {
    Figures ours = bench(List.of("task", "reduction-barrier"), "-n", "2");
    double theirs = PekkoPingPong.medianMicros();
    String against = "Pekko round trip";
    board.add(Target.ratio("remote task", MICROS, against, 0.3), ours.medianMicros("task"), theirs);
    board.add(
        Target.ratio("reduction barrier, one generation", MICROS, against, 0.3),
        ours.medianMicros("reduction-barrier"),
        theirs);
  }

  void matching() throws IOException, InterruptedException {
    List<String> cases =
        List.of("roundtrip:8", "pending", "unexpected", "barrier", "allreduce-scalar");
    Figures ours = bench(cases, "-n", "2");
    for (String queue : List.of("pending", "unexpected")) {
      board.add(
          Target.ratio("round trip, 8 B, with 10,000 " + queue, MICROS, "with none", NO_GROWTH),
          ours.medianMicros(queue),
          ours.medianMicros("roundtrip:8"));
    }
    // The smallest object takes 16 bytes, so under one byte a call is no allocation by the call.
    for (String call : List.of("roundtrip:8", "barrier", "allreduce-scalar")) {
      board.add(Target.absolute("allocation in " + call, "B", 1), ours.allocatedBytes(call));
    }
  }

  /** Both jobs have more ranks than a small host has cores, so both wait in the same way. */
  void idlePeers() throws IOException, InterruptedException {
    for (String link : List.of("auto", "tcp")) {
      board.add(
          Target.ratio("round trip beside 63 idle JVMs, link " + link, MICROS, "beside one", 1.2),
          besideIdlePeers(63, link),
          besideIdlePeers(1, link));
    }
  }

  private double besideIdlePeers(int peers, String link) throws IOException, InterruptedException {
    List<String> options = List.of("-n", String.valueOf(2 + peers), "--link", link);
    String printed = Child.run(muster.program(options, IdlePeers.class, List.of()));
    return Double.parseDouble(
        printed.substring(printed.lastIndexOf(IdlePeers.MEDIAN) + IdlePeers.MEDIAN.length()));
  }

  private static Target micros(String name, double limit) {
    return Target.ratio(name, MICROS, OpenMpi.NAME, limit);
  }

  private void besideTwin(Map<String, Target> targets, int ranks, String link, String transports)
      throws IOException, InterruptedException {
    besideTwin(targets, WARM, ranks, transports, "--link", link);
  }

  private void besideTwin(
      Map<String, Target> targets, Timing timing, int ranks, String transports, String... options)
      throws IOException, InterruptedException {
    List<String> cases = List.copyOf(targets.keySet());
    Figures ours =
        bench(
            cases, timing, Stream.concat(Stream.of("-n", "" + ranks), Stream.of(options)).toList());
    record(targets, ours, twin(cases, timing, ranks, transports));
  }

  private void record(Map<String, Target> targets, Figures ours, Figures theirs) {
    targets.forEach(
        (name, target) -> board.add(target, ours.medianMicros(name), theirs.medianMicros(name)));
  }

  private Figures twin(List<String> cases, Timing timing, int ranks, String transports)
      throws IOException, InterruptedException {
    List<String> arguments =
        Stream.concat(
                Stream.of("" + timing.measureMillis(), "" + timing.maxWarmUpMillis()),
                cases.stream())
            .toList();
    return new Figures(Child.run(mpi.command(ranks, transports, List.of(), "twin", arguments)));
  }

  private Figures bench(List<String> cases, String... options)
      throws IOException, InterruptedException {
    return bench(cases, WARM, List.of(options));
  }

  private Figures bench(List<String> cases, Timing timing, List<String> options)
      throws IOException, InterruptedException {
    return muster.bench(
        options,
        List.of(
            "--only",
            String.join(",", cases),
            "--time=" + timing.measureMillis() + "ms",
            "--warmup=" + timing.maxWarmUpMillis() + "ms"));
  }
}
