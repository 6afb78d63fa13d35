import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;

/** Runs each case in JVMs of its own, five times by turns, and prints the ratios. */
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

  private static final int ROUNDS = 5;
  private static final List<String> PHASES =
      List.of("first 5 s", "after the warm-up", "then 2 ms apart");

  private record Case(String name, int jvms, String what, String link, String encrypt) {}

  private static int nextPort = 27_710;
  private static String warmUpSeconds;

  private CompareServices() {}

  public static void main(String[] args) throws IOException, InterruptedException {
    String which = args.length > 0 ? args[0] : "all";
    warmUpSeconds = args.length > 1 ? args[1] : "12";
    if (!List.of("calls", "encryption", "all").contains(which)) {
      System.err.println("usage: compare-services [calls | encryption | all] [warm-up seconds]");
      System.exit(2);
    }
    if (!which.equals("encryption")) {
      compare(
          new Case("Hazelcast submitToAllMembers, 3 JVMs", 3, "hazelcast", "tcp", "off"),
          new Case("Muster call, shared memory", 3, "call", "auto", "off"),
          new Case("Muster call, TCP", 3, "call", "tcp", "off"));
    }
    if (!which.equals("calls")) {
      compare(
          new Case("8-byte round trip, TCP", 2, "roundtrip", "tcp", "off"),
          new Case("8-byte round trip, TCP under TLS", 2, "roundtrip", "tcp", "on"));
    }
  }

  /** Prints each case's median time, and its ratios to the first case of the same round. */
  private static void compare(Case... cases) throws IOException, InterruptedException {
    double[][][] micros = new double[cases.length][ROUNDS][];
    for (int round = 0; round < ROUNDS; round++) {
      for (int i = 0; i < cases.length; i++) {
        micros[i][round] = measure(cases[i]);
      }
    }
    for (int phase = 0; phase < PHASES.size(); phase++) {
      System.out.println(PHASES.get(phase) + ":");
      for (int i = 0; i < cases.length; i++) {
        print(cases[i], micros[i], micros[0], phase);
      }
    }
  }

  private static void print(Case timed, double[][] own, double[][] first, int phase) {
    double[] micros = Arrays.stream(own).mapToDouble(round -> round[phase]).sorted().toArray();
    double[] ratios =
        IntStream.range(0, ROUNDS)
            .mapToDouble(i -> own[i][phase] / first[i][phase])
            .sorted()
            .toArray();
    System.out.printf(
        "  %-40s %8.1f us %6.2f x (%.2f to %.2f)%n",
        timed.name(), micros[ROUNDS / 2], ratios[ROUNDS / 2], ratios[0], ratios[ROUNDS - 1]);
  }

  /** Returns the medians that the first JVM prints. */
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
        if (what.equals("hazelcast")) {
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
