import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;

/** Runs each case in JVMs of its own, one case after another, and prints the ratios. */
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
      double hazelcast = measure(3, "hazelcast", "tcp", "off");
      print("Hazelcast submitToAllMembers, 3 JVMs", hazelcast, hazelcast);
      print("Muster call, shared memory", measure(3, "call", "auto", "off"), hazelcast);
      print("Muster call, TCP", measure(3, "call", "tcp", "off"), hazelcast);
    }
    if (!which.equals("calls")) {
      double plain = measure(2, "roundtrip", "tcp", "off");
      print("8-byte round trip, TCP", plain, plain);
      print("8-byte round trip, TCP under TLS", measure(2, "roundtrip", "tcp", "on"), plain);
    }
  }

  private static void print(String name, double micros, double base) {
    System.out.printf("%-40s %8.1f us %6.2f x%n", name, micros, micros / base);
  }

  /** Returns the median that the first JVM prints. */
  private static double measure(int jvms, String what, String link, String encrypt)
      throws IOException, InterruptedException {
    String secret = UUID.randomUUID().toString();
    List<Process> processes = new ArrayList<>();
    try {
      for (int index = 0; index < jvms; index++) {
        ProcessBuilder builder =
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-cp",
                System.getProperty("java.class.path"),
                "-Dmuster.link=" + link,
                "-Dmuster.encrypt=" + encrypt,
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
      String median = processes.get(0).inputReader().readLine();
      if (median == null) {
        throw new IOException("the case '" + what + "' gave no result");
      }
      return Double.parseDouble(median);
    } finally {
      processes.forEach(Process::destroyForcibly);
      for (Process process : processes) {
        process.waitFor();
      }
    }
  }
}
