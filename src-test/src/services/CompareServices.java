import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Runs each case in JVMs of its own, several times by turns, and prints the ratios. */
public final class CompareServices {
  /** What Hazelcast asks for, to run at its best. */
  private static final List<String> HAZELCAST_FLAGS =
      List.of(
          "--add-modules=java.se",
          "--add-exports=java.base/jdk.internal.ref=ALL-UNNAMED",
          "--add-opens=java.base/java.lang=ALL-UNNAMED",
          "--add-opens=java.base/sun.nio.ch=ALL-UNNAMED",
          "--add-opens=java.management/sun.management=ALL-UNNAMED",
          "--add-opens=jdk.management/com.sun.management.internal=ALL-UNNAMED");

  private static final List<String> TIME_PHASES =
      List.of("first 5 s", "after the warm-up", "then 2 ms apart");
  private static final List<String> RATE_PHASES =
      List.of("first 5 s, eight threads", "after the warm-up, eight threads");

  private record Case(String name, int jvms, String what, String link, String encrypt) {}

  private static int nextPort = 27_710;
  private static String warmUpSeconds;
  private static int rounds;

  private CompareServices() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    String which = args.length > 0 ? args[0] : "all";
    warmUpSeconds = args.length > 1 ? args[1] : "12";
    rounds = args.length > 2 ? Integer.parseInt(args[2]) : 5;
    if (!List.of("rates", "calls", "encryption", "all").contains(which) || rounds < 1) {
      System.err.println(
          "usage: compare-services [rates | calls | encryption | all] [warm-up seconds] [rounds]");
      System.exit(2);
    }
    if (which.equals("rates") || which.equals("all")) {
      compare(
          RATE_PHASES,
          "calls/s",
          new Case("Hazelcast submitToMember, 3 JVMs", 3, "rate-hazelcast-one", "tcp", "off"),
          new Case("Muster callOn, TCP", 3, "rate-one", "tcp", "off"),
          new Case("Muster callOn, TCP under TLS", 3, "rate-one", "tcp", "on"));
      compare(
          RATE_PHASES,
          "calls/s",
          new Case("Hazelcast submitToAllMembers, 3 JVMs", 3, "rate-hazelcast-all", "tcp", "off"),
          new Case("Muster call, TCP", 3, "rate-all", "tcp", "off"),
          new Case("Muster call, TCP under TLS", 3, "rate-all", "tcp", "on"),
          new Case("Muster callEach, TCP", 3, "rate-each", "tcp", "off"));
    }
    if (which.equals("calls") || which.equals("all")) {
      compare(
          TIME_PHASES,
          "us",
          new Case("Hazelcast submitToAllMembers, 3 JVMs", 3, "hazelcast-all", "tcp", "off"),
          new Case("Muster call, shared memory", 3, "all", "auto", "off"),
          new Case("Muster call, TCP", 3, "all", "tcp", "off"));
    }
    if (which.equals("encryption") || which.equals("all")) {
      compare(
          TIME_PHASES,
          "us",
          new Case("8-byte round trip, TCP", 2, "roundtrip", "tcp", "off"),
          new Case("8-byte round trip, TCP under TLS", 2, "roundtrip", "tcp", "on"));
    }
  }

  /** Prints each case's median figure, and its ratios to the first case of the same round. */
  private static void compare(List<String> phases, String unit, Case... cases)
      throws IOException, InterruptedException {
    double[][][] figures = new double[cases.length][rounds][];
    for (int round = 0; round < rounds; round++) {
      for (int i = 0; i < cases.length; i++) {
        figures[i][round] = measure(cases[i]);
      }
    }
    for (int phase = 0; phase < phases.size(); phase++) {
      System.out.println(phases.get(phase) + ":");
      for (int i = 0; i < cases.length; i++) {
        print(cases[i], figures[i], figures[0], phase, unit);
      }
    }
  }

  private static void print(Case timed, double[][] own, double[][] first, int phase, String unit) {
    double[] figures = Arrays.stream(own).mapToDouble(round -> round[phase]).sorted().toArray();
    double[] ratios =
        IntStream.range(0, rounds)
            .mapToDouble(i -> own[i][phase] / first[i][phase])
            .sorted()
            .toArray();
    System.out.printf(
        "  %-40s %8.1f %s %6.2f x (%.2f to %.2f)%n",
        timed.name(), median(figures), unit, median(ratios), ratios[0], ratios[rounds - 1]);
  }

  private static double median(double[] sorted) {
    return (sorted[(sorted.length - 1) / 2] + sorted[sorted.length / 2]) / 2;
  }

  /** Returns the figures that the first JVM prints. */
  private static double[] measure(Case timed) throws IOException, InterruptedException {
    int jvms = timed.jvms();
    String what = timed.what();
    String secret = UUID.randomUUID().toString();
    List<Process> processes = new ArrayList<>();
    try {
      for (int index = 0; index < jvms; index++) {
        ProcessBuilder builder =
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "-Dmuster.link=" + timed.link(),
                "-Dmuster.encrypt=" + timed.encrypt(),
                "-Dslf4j.internal.verbosity=ERROR",
                TimedReplica.class.getName(),
                what,
                "" + nextPort,
                "" + index,
                "" + jvms,
                warmUpSeconds);
        if (what.contains("hazelcast")) {
          builder.command().addAll(1, HAZELCAST_FLAGS);
        }
        builder.environment().put("SECRET", secret);
        processes.add(builder.redirectError(ProcessBuilder.Redirect.INHERIT).start());
      }
      nextPort += jvms;
      String medians = processes.get(0).inputReader().readLine();
      if (medians == null) {
        throw new IOException("the case '" + what + "' gave no result");
      }
      return Arrays.stream(medians.split(" ")).mapToDouble(Double::parseDouble).toArray();
    } finally {
      processes.forEach(Process::destroyForcibly);
      for (Process process : processes) {
        process.waitFor();
      }
    }
  }
}
