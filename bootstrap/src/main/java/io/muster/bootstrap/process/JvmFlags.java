package io.muster.bootstrap.process;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The flags of a rank's JVM. The user's come last, so they override the defaults. */
public final class JvmFlags {
  /** Variables from which every JVM takes further flags. */
  public static final List<String> VARIABLES =
      List.of("JAVA_TOOL_OPTIONS", "JDK_JAVA_OPTIONS", "_JAVA_OPTIONS");

  /** The share of a host's memory that the heaps of the job's JVMs there may take together. */
  private static final double HEAPS_PERCENT = 70;

  private static final int SERIAL_UP_TO_CORES = 2;

  /** Two collectors are an error, and a file of flags may name one. */
  private static final Pattern MAY_CHOOSE_COLLECTOR =
      Pattern.compile("-XX:\\+Use\\w+GC\\b|-XX:(VMOptionsFile|Flags)=|(^|\\s)@");

  /**
   * At the usual thresholds, compiling the code that only starts a JVM costs more than running it.
   * A program's own hot code passes these within milliseconds, and the message path keeps the
   * usual.
   */
  private static final List<String> COMPILER =
      List.of(
          "-XX:CompileThresholdScaling=5",
          "-XX:CompileCommand=quiet",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.runtime.*::*,0.2",
          "-XX:CompileCommand=CompileThresholdScaling,io.muster.actors.*::*,0.2");

  /**
   * The joints of the message path. Left to itself, the optimizing compiler copies all that lies
   * behind them into each caller, and takes seconds of the ranks' cores to do it.
   */
  static final List<String> NOT_INLINED =
      List.of(
          "io.muster.runtime.facade.PointToPointCalls::*",
          "io.muster.runtime.facade.CollectiveCalls::*",
          "io.muster.runtime.event.Joins::all",
          "io.muster.runtime.event.Operation::settle",
          "io.muster.runtime.event.Promise::settle",
          "io.muster.runtime.collective.Schedule::advance",
          "io.muster.runtime.collective.Schedule::endStage",
          "io.muster.runtime.collective.Collectives::start",
          "io.muster.runtime.collective.Reductions::allReduce",
          "io.muster.runtime.transport.Fragmenter::writeFrame",
          "io.muster.actors.progress.WaitLoop::idle",
          "io.muster.actors.progress.ProgressEngine::yieldLock",
          "io.muster.runtime.matching.Incoming::start",
          "io.muster.runtime.matching.Outgoing::start",
          "io.muster.runtime.transport.Reassembler::onFrame",
          "io.muster.runtime.data.FrameBuffer::*Many",
          "io.muster.actors.progress.WaitLoop::await",
          "io.muster.actors.progress.ProgressEngine::advance",
          "io.muster.actors.progress.ProgressEngine::unlock");

  private JvmFlags() {}

  /** Returns the flags for each of {@code jvms} JVMs that share a host. */
  public static List<String> of(Jdk jdk, int jvms, List<String> users) {
    List<String> flags = new ArrayList<>();
    flags.add("-XX:MaxRAMPercentage=" + Math.ceil(100 * HEAPS_PERCENT / jvms) / 100);
    // Beyond this the JVM gives up compressed pointers, and with them the class archive.
    flags.add("-XX:ErgoHeapSizeLimit=30g");
    if (jdk.cores() <= SERIAL_UP_TO_CORES * jvms && !choosesCollector(users)) {
      flags.add("-XX:+UseSerialGC");
      // As under G1: a long loop must not keep the JVM's other threads waiting at a safepoint.
      flags.add("-XX:+UseCountedLoopSafepoints");
      flags.add("-XX:LoopStripMiningIter=1000");
    }
    if (jdk.hugePages()) {
      flags.add("-XX:+UseTransparentHugePages");
    }
    flags.addAll(COMPILER);

    NOT_INLINED.forEach(method -> flags.add("-XX:CompileCommand=dontinline," + method));
    flags.addAll(common(jdk.release()));
    flags.addAll(users);
    return flags;
  }

  /** Returns the flags for the JVM of an agent, which starts quickly and does little. */
  public static List<String> forAgent(int release) {
    List<String> flags = new ArrayList<>(List.of("-XX:TieredStopAtLevel=1", "-Xms16m"));
    flags.addAll(common(release));
    return flags;
  }

  private static List<String> common(int release) {
    List<String> flags = new ArrayList<>();
    // Moving the class archive to a random address would give each JVM its own copy of 44 MB.
    flags.add("-XX:+UnlockDiagnosticVMOptions");
    flags.add("-XX:ArchiveRelocationMode=0");
    // A killed JVM would leave its counters' file behind.
    flags.add("-XX:-UsePerfData");
    flags.add("-XX:+DisplayVMOutputToStderr");
    flags.add("-Xlog:disable");
    flags.add("-Xlog:all=warning,cds*=off:stderr");
    flags.add("-Dslf4j.internal.verbosity=ERROR");
    if (release >= 23) {
      flags.add("--sun-misc-unsafe-memory-access=allow");
    }
    return flags;
  }

  private static boolean choosesCollector(List<String> users) {
    return Stream.concat(users.stream(), VARIABLES.stream().map(System::getenv))
        .anyMatch(text -> text != null && MAY_CHOOSE_COLLECTOR.matcher(text).find());
  }
}
