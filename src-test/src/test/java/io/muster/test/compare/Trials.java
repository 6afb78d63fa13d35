package io.muster.test.compare;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The targets, in groups. Each method runs one pair of a group: Muster, then the other side. */
final class Trials {
  private static final String OPEN_MPI = "Open MPI";
  private static final String ULFM = "Open MPI ULFM";
  private static final String MICROS = "us";
  private static final String MILLIS = "ms";

  /** One C2 compilation can hold a core for half a second, and shows only when it ends. */
  private static final String MEASURE_MILLIS = "1000";

  private static final String MAX_WARM_UP_MILLIS = "3000";

  /** The first meets cold code, as no kill does in C. The median is of later ones. */
  private static final String KILLS = "5";

  private static final String SHARED_MEMORY = "self,sm";

  /** Single pairs differ by about this much, so a smaller growth could not be told from none. */
  private static final double NO_GROWTH = 1.15;

  private final Path muster;
  private final List<String> launcherOptions;
  private final OpenMpi mpi;
  private final Scoreboard board;
  private boolean cachesWarm;

  Trials(Path root, List<String> launcherOptions, Scoreboard board) {
    this.muster = root.resolve("muster");
    this.launcherOptions = launcherOptions;
    this.mpi = new OpenMpi(root.resolve("src-test/src/c"), root.resolve("src-test/target/twins"));
    this.board = board;
  }

  void sharedMemory() throws IOException, InterruptedException {
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("roundtrip:8", micros("shared memory: round trip, 8 B", 1.0).withFloor(3));
    targets.put("roundtrip:65536", micros("shared memory: round trip, 64 KiB", 0.7));
    targets.put(
        "roundtrip:4194304", micros("shared memory: round trip, 4 MiB", 0.7).withFloor(1.5));
    targets.put("barrier", micros("shared memory: barrier", 1.25));
    targets.put("allreduce:8", micros("shared memory: allreduce, 8 B", 1.25));
    targets.put("allreduce:8388608", micros("shared memory: allreduce, 8 MiB", 0.9));
    besideTwin(targets, 2, "auto", SHARED_MEMORY);
  }

  void tcp() throws IOException, InterruptedException {
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("roundtrip:8", micros("TCP: round trip, 8 B", 0.9).withFloor(1.5));
    targets.put("roundtrip:65536", micros("TCP: round trip, 64 KiB", 1.1));
    targets.put("roundtrip:4194304", micros("TCP: round trip, 4 MiB", 1.4).withFloor(2));
    targets.put("barrier", micros("TCP: barrier", 1.0));
    targets.put("allreduce:8", micros("TCP: allreduce, 8 B", 1.0));
    targets.put("allreduce:8388608", micros("TCP: allreduce, 8 MiB", 1.3));
    besideTwin(targets, 2, "tcp", "self,tcp");
  }

  /** Twice as many ranks as cores: four on a machine with two. */
  void oversubscribed() throws IOException, InterruptedException {
    int cores = Runtime.getRuntime().availableProcessors();
    String where = 2 * cores + " ranks on " + cores + " cores: ";
    Map<String, Target> targets = new LinkedHashMap<>();
    targets.put("barrier", micros(where + "barrier", 2));
    targets.put("allreduce:8", micros(where + "allreduce, 8 B", 2));
    besideTwin(targets, 2 * cores, "auto", SHARED_MEMORY);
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

  void recovery() throws IOException, InterruptedException {
    recover("shrink", "0", "kill to shrunk", 2);
    recover("repair", "1", "kill to repaired, one spare", 0.5);
  }

  private void recover(String way, String spares, String name, double limit)
      throws IOException, InterruptedException {
    Figures ours = bench(List.of(way), "-n", "4", "--spares", spares, "--kills", KILLS);
    // A spawned process reaches the others only over TCP.
    List<String> command =
        mpi.command(4, "self,sm,tcp", List.of("--with-ft", "ulfm"), "recovery", List.of(way));
    try (Child child = new Child(command)) {
      // Once a rank is killed, mpirun fails however well the others recover, or does not end.
      child.awaitLine(way + ",");
      Figures theirs = new Figures(child.output());
      double theirMillis = theirs.medianMicros(way) / 1e3;
      board.add(Target.ratio(name, MILLIS, ULFM, limit), ours.medianMicros(way) / 1e3, theirMillis);
      board.add(
          Target.ratio(name + ", slowest of " + KILLS, MILLIS, ULFM, limit),
          ours.p99Micros(way) / 1e3,
          theirMillis);
    }
  }

  void startUp() throws IOException, InterruptedException {
    List<String> fourJvms = muster("example", "-n", "4", "hello");
    List<String> oneJvm = muster("example", "-n", "4", "--ranks-per-jvm", "4", "hello");
    List<String> twin = mpi.command(4, SHARED_MEMORY, List.of(), "hello", List.of());
    if (!cachesWarm) {
      for (List<String> command : List.of(fourJvms, oneJvm, twin)) {
        Child.run(command);
      }
      cachesWarm = true;
    }
    board.add(Target.ratio("hello, 4 JVMs", MILLIS, OPEN_MPI, 10), millis(fourJvms), millis(twin));
    board.add(Target.ratio("hello, 1 JVM", MILLIS, OPEN_MPI, 4), millis(oneJvm), millis(twin));
  }

  /** Measures the busiest JVM of a service that nobody asks, once it has had time to start. */
  void idle() throws IOException, InterruptedException {
    Duration window = Duration.ofSeconds(15);
    try (Child job = new Child(muster("example", "-n", "2", "service", "--port", "0"))) {
      job.awaitLine("serving ");
      Thread.sleep(2 * window.toMillis());
      List<ProcessHandle> jvms = job.descendants();
      List<Duration> before = jvms.stream().map(Trials::cpu).toList();
      Thread.sleep(window.toMillis());
      long most = 0;
      for (int i = 0; i < jvms.size(); i++) {
        most = Math.max(most, cpu(jvms.get(i)).minus(before.get(i)).toMillis());
      }
      board.add(Target.absolute("idle JVM", "% of a core", 2), 100.0 * most / window.toMillis());
    }
  }

  private static Duration cpu(ProcessHandle process) {
    return process.info().totalCpuDuration().orElse(Duration.ZERO);
  }

  private static Target micros(String name, double limit) {
    return Target.ratio(name, MICROS, OPEN_MPI, limit);
  }

  private void besideTwin(Map<String, Target> targets, int ranks, String link, String transports)
      throws IOException, InterruptedException {
    List<String> cases = List.copyOf(targets.keySet());
    List<String> arguments =
        Stream.concat(Stream.of(MEASURE_MILLIS, MAX_WARM_UP_MILLIS), cases.stream()).toList();
    List<String> twin = mpi.command(ranks, transports, List.of(), "twin", arguments);
    Figures ours = bench(cases, "-n", String.valueOf(ranks), "--link", link);
    Figures theirs = new Figures(Child.run(twin));
    targets.forEach(
        (name, target) -> board.add(target, ours.medianMicros(name), theirs.medianMicros(name)));
  }

  private Figures bench(List<String> cases, String... options)
      throws IOException, InterruptedException {
    Path csv = Files.createTempFile("muster-compare", ".csv");
    try {
      List<String> command = muster("bench", options);
      command.addAll(List.of("--only", String.join(",", cases), "--csv", csv.toString()));
      command.addAll(
          List.of("--time", MEASURE_MILLIS + "ms", "--warmup", MAX_WARM_UP_MILLIS + "ms"));
      Child.run(command);
      return new Figures(Files.readString(csv));
    } finally {
      Files.delete(csv);
    }
  }

  private List<String> muster(String subcommand, String... arguments) {
    List<String> command = new ArrayList<>(List.of(muster.toString(), subcommand));
    command.addAll(launcherOptions);
    command.addAll(List.of(arguments));
    return command;
  }

  private static double millis(List<String> command) throws IOException, InterruptedException {
    long start = System.nanoTime();
    Child.run(command);
    return (System.nanoTime() - start) / 1e6;
  }
}
