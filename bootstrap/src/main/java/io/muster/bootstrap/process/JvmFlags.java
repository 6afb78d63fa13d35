package io.muster.bootstrap.process;

import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * The flags of a rank's JVM. A default is left out if the user has set the same option anywhere.
 * Putting the user's flags last would not be enough, since a JVM reads most environment variables
 * of options before its command line.
 *
 * <p>A default must not conflict with a user's option of another name. That is why no default names
 * a garbage collector.
 */
public final class JvmFlags {

  /** The share of a host's memory that the heaps of the job's JVMs there may take together. */
  private static final double HEAPS_PERCENT = 70;

  /** With a larger heap the JVM gives up compressed pointers, and with them the class archive. */
  private static final long LARGEST_HEAP_BYTES = 30L << 30;

  /**
   * About the smallest heap limit that a JVM chooses by itself, unless that is over half of the
   * memory.
   */
  private static final long SMALLEST_HEAP_BYTES = 128 << 20;

  private static final int SERIAL_UP_TO_CORES = 2;

  /** The serial collector stops the JVM for up to about ten seconds for each GiB that is live. */
  private static final long SERIAL_UP_TO_BYTES = 4L << 30;

  /** With one core, another collector would pause nearly as long, and slow the rank in between. */
  private static final long SERIAL_ON_ONE_CORE_UP_TO_BYTES = 16L << 30;

  /** The last release whose JVM can be made to prefer the serial collector without a warning. */
  private static final int SERIAL_UP_TO_RELEASE = 25;

  /** With this flag the JVM picks the serial collector, unless the user names another. */
  private static final String PREFER_SERIAL = "-XX:+NeverActAsServerClassMachine";

  private final UserOptions users;
  private final List<String> flags = new ArrayList<>();

  private JvmFlags(UserOptions users) {
    this.users = users;
    flags.add("-XX:+UnlockDiagnosticVMOptions");
  }

  /**
   * Returns the flags for each of {@code jvms} JVMs that share a host.
   *
   * @param more further defaults
   */
  public static List<String> of(Jdk jdk, int jvms, List<String> more, UserOptions users) {
    JvmFlags rank = new JvmFlags(users);
    double heapBytes = rank.sizeHeap(jdk.memory(), jvms);
    if (jdk.cores() <= SERIAL_UP_TO_CORES * jvms
        && heapBytes <= (jdk.cores() <= jvms ? SERIAL_ON_ONE_CORE_UP_TO_BYTES : SERIAL_UP_TO_BYTES)
        && jdk.release() <= SERIAL_UP_TO_RELEASE) {
      // The first flag alone would also turn the optimizing compiler off.
      rank.byDefault(PREFER_SERIAL, "-XX:+TieredCompilation");
      // As under G1: a long loop must not keep the JVM's other threads waiting at a safepoint.
      rank.byDefault("-XX:+UseCountedLoopSafepoints", "-XX:LoopStripMiningIter=1000");
    }
    if (jdk.hugePages()) {
      rank.byDefault("-XX:+UseTransparentHugePages");
    }
    rank.flags.addAll(CompilerFlags.beside(users));
    rank.addCommon(jdk.release());
    more.forEach(rank::byDefault);
    rank.flags.addAll(users.flags());
    return rank.flags;
  }

  /** Adds the flags that size the heap, and returns how many bytes it may grow to. */
  private double sizeHeap(HostMemory memory, int jvms) {
    double ownPercent = Math.ceil(100 * HEAPS_PERCENT / jvms) / 100;
    String percentFlag = "-XX:MaxRAMPercentage=" + ownPercent;
    double memoryBytes = users.number("-XX:MaxRAM").orElse((double) memory.bytes());
    double bytes =
        Math.max(
            memoryBytes * users.number(percentFlag).orElse(ownPercent) / 100,
            Math.min((double) SMALLEST_HEAP_BYTES, memoryBytes / 2));
    boolean usersPercent = users.sets(percentFlag);
    if (!usersPercent) {
      bytes = Math.min(bytes, (double) LARGEST_HEAP_BYTES);
    }
    byDefault(percentFlag);
    // The JVM overlooks a limit on a parent cgroup. Unlike -Xmx, this flag yields to a larger -Xms.
    if (!usersPercent || memory.isLimited()) {
      byDefault("-XX:ErgoHeapSizeLimit=" + (long) bytes);
    }
    return users.number("-Xmx").orElse(bytes);
  }

  /** Returns the flags for the JVM of an agent, which starts quickly and does little. */
  public static List<String> forAgent(int release) {
    JvmFlags agent = new JvmFlags(new UserOptions(List.of(), Map.of()));
    agent.flags.addAll(List.of("-XX:TieredStopAtLevel=1", "-Xms16m"));
    if (release <= SERIAL_UP_TO_RELEASE) {
      agent.flags.add(PREFER_SERIAL);
    }
    agent.addCommon(release);
    return agent.flags;
  }

  private void addCommon(int release) {
    // Moving the class archive to a random address would give each JVM its own copy of 44 MB.
    byDefault("-XX:ArchiveRelocationMode=0");
    // A killed JVM would leave its file of performance counters behind.
    byDefault("-XX:-UsePerfData");
    byDefault("-XX:+DisplayVMOutputToStderr");
    byDefault("-Xlog:disable", "-Xlog:all=warning,cds*=off:stderr");
    byDefault("-Dslf4j.internal.verbosity=ERROR");
    if (release >= 23) {
      byDefault("--sun-misc-unsafe-memory-access=allow");
    }
  }

  /** Adds a default, and flags that make sense only with it. */
  private void byDefault(String flag, String... companions) {
    if (!users.sets(flag)) {
      flags.add(flag);
      for (String companion : companions) {
        byDefault(companion);
      }
    }
  }
}
