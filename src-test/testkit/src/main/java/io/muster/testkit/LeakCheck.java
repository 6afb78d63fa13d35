package io.muster.testkit;

import io.muster.actors.node.JdkThreads;
import io.muster.actors.node.UserFrames;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.ForkJoinWorkerThread;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the threads and listening TCP ports that this JVM has gained since the check was made. */
final class LeakCheck {
  private static final Duration GRACE = Duration.ofSeconds(3);
  private static final Path PROCESS = Path.of("/proc/self");
  private static final String LISTENING = "0A";

  /** Timers that the JDK and JUnit start on first use, and keep. */
  private static final Pattern SHARED_TIMER =
      Pattern.compile("CompletableFutureDelayScheduler|.*-delayScheduler|junit-jupiter-timeout-.*");

  private final Set<Thread> oldThreads = Thread.getAllStackTraces().keySet();
  private final Set<Integer> oldPorts = listeningPorts();

  /** Gives what is stopping some time, and throws {@link AssertionError} if anything is left. */
  void verify() throws InterruptedException {
    long deadline = System.nanoTime() + GRACE.toNanos();
    while (true) {
      List<String> leaks = leaks();
      if (leaks.isEmpty()) {
        return;
      } else if (System.nanoTime() - deadline >= 0) {
        throw new AssertionError("these outlive the test:\n" + String.join("\n", leaks));
      }
      Thread.sleep(10);
    }
  }

  private List<String> leaks() {
    List<String> leaks = new ArrayList<>();
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      if (!oldThreads.contains(thread) && !isShared(thread)) {
        leaks.add(
            "thread \"%s\" %s".formatted(thread.getName(), UserFrames.innermost(thread)).strip());
      }
    }
    for (int port : listeningPorts()) {
      if (!oldPorts.contains(port)) {
        leaks.add("port " + port);
      }
    }
    return leaks;
  }

  /** A fork-join pool, such as an older ActorSystem's, grows on demand and shrinks by itself. */
  private static boolean isShared(Thread thread) {
    return thread instanceof ForkJoinWorkerThread
        || JdkThreads.isOwn(thread)
        || SHARED_TIMER.matcher(thread.getName()).matches();
  }

  /** Only Linux has these tables; elsewhere no port is found. */
  private static Set<Integer> listeningPorts() {
    Set<Integer> ports = new TreeSet<>();
    try {
      for (Path table : List.of(PROCESS.resolve("net/tcp"), PROCESS.resolve("net/tcp6"))) {
        if (Files.isReadable(table)) {
          Set<String> own = descriptors();
          for (String line : Files.readAllLines(table)) {
            String[] columns = line.strip().split("\\s+", -1);
            if (columns[3].equals(LISTENING) && own.contains("socket:[" + columns[9] + "]")) {
              ports.add(Integer.parseInt(columns[1].substring(columns[1].indexOf(':') + 1), 16));
            }
          }
        }
      }
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
    return ports;
  }

  private static Set<String> descriptors() throws IOException {
    Set<String> targets = new HashSet<>();
    try (Stream<Path> descriptors = Files.list(PROCESS.resolve("fd"))) {
      for (Path descriptor : descriptors.toList()) {
        try {
          targets.add(Files.readSymbolicLink(descriptor).toString());
        } catch (IOException expected) {
          // It has been closed since the listing.
        }
      }
    }
    return targets;
  }
}
